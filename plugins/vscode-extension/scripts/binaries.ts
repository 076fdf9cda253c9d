// The libraries with binaries, cut down to what one platform needs.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "../../..");
const MODULES = join(ROOT, "node_modules");
const DOWNLOADS = join(MODULES, ".cache/vsix");

export const TARGETS = ["linux", "darwin", "win32"].flatMap((system) => [`${system}-x64`, `${system}-arm64`]);

/** npm installs only this computer's. Another platform's comes from the registry, as the lock file pins it. */
function platformPackage(name: string): string {
  if (existsSync(join(MODULES, name))) return join(MODULES, name);
  const lock = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
  const { version, integrity }: { version: string; integrity: string } = lock.packages[`node_modules/${name}`];
  const folder = join(DOWNLOADS, `${name.replace("/", "+")}@${version}`);
  if (existsSync(folder)) return folder;
  mkdirSync(DOWNLOADS, { recursive: true });
  const cwd = mkdtempSync(join(DOWNLOADS, "download-"));
  const options = { cwd, encoding: "utf8", shell: process.platform === "win32" } as const;
  const tarball = execFileSync("npm", ["pack", `${name}@${version}`, "--silent"], options).trim();
  const digest = createHash("sha512")
    .update(readFileSync(join(cwd, tarball)))
    .digest("base64");
  if (`sha512-${digest}` !== integrity) throw new Error(`${name}@${version} is not what package-lock.json pins.`);
  execFileSync("tar", ["-xzf", tarball], { cwd });
  renameSync(join(cwd, "package"), folder);
  return folder;
}

export function copyBinaries(target: string, modules: string): void {
  const sqlite = ["package.json", "LICENSE", "dist/index.cjs", `prebuilds/${target}/@photostructure+sqlite.glibc.node`];
  const paths = [
    ...sqlite.map((path) => `@photostructure/sqlite/${path}`),
    "node-gyp-build",
    "@lydell/node-pty",
    "@vscode/ripgrep",
  ];
  for (const path of paths) cpSync(join(MODULES, path), join(modules, path), { recursive: true });
  for (const name of [`@lydell/node-pty-${target}`, `@vscode/ripgrep-${target}`]) {
    cpSync(platformPackage(name), join(modules, name), { recursive: true, filter: (path) => !path.endsWith(".pdb") });
  }
}
