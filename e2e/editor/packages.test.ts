import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { TARGETS } from "../../plugins/vscode-extension/scripts/binaries.ts";

const ROOT = join(import.meta.dirname, "../..");
const READ_HEADS = `import json, sys, zipfile
z = zipfile.ZipFile(sys.argv[1])
print(json.dumps({name: z.open(name).read(2048).hex() for name in z.namelist()}))`;

/** The platform that an ELF, Mach-O or PE header names. Undefined for any other file. */
function platformOf(head) {
  const magic = head.toString("hex", 0, 4);
  if (magic === "7f454c46") return `linux-${{ 62: "x64", 183: "arm64" }[head.readUInt16LE(18)]}`;
  if (magic === "cffaedfe") return `darwin-${{ 7: "x64", 12: "arm64" }[head[4]]}`;
  if (!magic.startsWith("4d5a")) return undefined;
  return `win32-${{ 34404: "x64", 43620: "arm64" }[head.readUInt16LE(head.readUInt32LE(60) + 4)]}`;
}

test.each(TARGETS)("the package for %s is under 15 MB, and has only its own SQLite, ripgrep and PTY", (target) => {
  const file = join(ROOT, `dist/code-compa-${target}.vsix`);
  const heads = JSON.parse(execFileSync("python3", ["-c", READ_HEADS, file], { maxBuffer: 1e8 }));
  const binaries = Object.entries(heads)
    .map(([name, hex]) => ({ name: basename(name), platform: platformOf(Buffer.from(hex, "hex")) }))
    .filter(({ platform }) => platform);
  expect(binaries.filter(({ platform }) => platform !== target)).toEqual([]);
  for (const name of [/sqlite.*\.node$/, /^rg(\.exe)?$/, /pty\.node$/]) {
    expect(binaries.map((binary) => binary.name)).toContainEqual(expect.stringMatching(name));
  }
  expect(Object.keys(heads)).toContain("extension/program/dist/agent.bundle");
  expect(Buffer.from(heads["extension.vsixmanifest"], "hex").toString()).toContain(`TargetPlatform="${target}"`);
  expect(statSync(file).size).toBeLessThan(15e6);
});
