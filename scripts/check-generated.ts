// Fails unless the committed code is what `make proto` would write.
import { execSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";

function generatedFiles(root: string): Map<string, string> {
  const folder = join(root, "packages/proto-ts/src");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

const scratch = mkdtempSync(join(tmpdir(), "compa-proto-"));
try {
  execSync(`buf generate --output "${scratch}"`, { stdio: "inherit" });
  if (!isDeepStrictEqual(generatedFiles(scratch), generatedFiles("."))) {
    console.error('packages/proto-ts/src is out of date. Run "make proto".');
    process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true });
}
