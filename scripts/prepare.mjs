// Makes a checkout ready to run: installs what is missing and builds what is out of date.
// It runs before anything is installed, so it is JavaScript and uses Node alone.
import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  statSync,
  unlinkSync,
} from "node:fs";
import { join } from "node:path";

const ROOT = realpathSync(join(import.meta.dirname, ".."));
const SOURCES = ["package.json", "package-lock.json", "packages", "apps", "scripts"];
const NOT_SOURCES = /^(node_modules|dist|test|\..*)$/;
/** One file from each half of the build. */
const OUTPUTS = ["dist/compa.cjs", "dist/web/index.html"];

// What the npm that called us was told, such as --global, is not meant for the ones that we call.
const INHERITED = /^npm_config_(global|location|prefix|dry_run|json|include|omit|force|workspaces?)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));

/**
 * @param {string} cwd
 * @param {string[]} args
 */
function npm(cwd, ...args) {
  // Output goes to stderr, since scripts read the stdout of `npm pack` and `npm start`.
  const { status } = spawnSync(["npm", ...args].join(" "), { cwd, env, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * @param {string} path
 * @param {number} time
 * @returns {boolean}
 */
function changedSince(path, time) {
  const stats = lstatSync(path);
  if (stats.mtimeMs > time) return true;
  return (
    stats.isDirectory() &&
    readdirSync(path).some((name) => !NOT_SOURCES.test(name) && changedSince(join(path, name), time))
  );
}

/**
 * `npm install --global git+...` runs a second global install inside its temporary clone, which leaves the package's
 * folder a link to that clone. npm would unpack into the link and then delete the clone.
 */
function replaceLinkToClone() {
  const prefix = process.env.npm_config_global_prefix;
  if (!process.env._PACOTE_NO_PREPARE_ || !prefix) return;
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "code-compa");
  if (!existsSync(installed) || !lstatSync(installed).isSymbolicLink() || realpathSync(installed) !== ROOT) return;
  unlinkSync(installed);
  mkdirSync(installed);
  copyFileSync(join(ROOT, "package.json"), join(installed, "package.json"));
  npm(installed, "install", "--omit=dev", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund");
}

if (!existsSync(join(ROOT, "node_modules", "esbuild"))) {
  npm(ROOT, "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
}
const builtAt = Math.min(...OUTPUTS.map((name) => statSync(join(ROOT, name), { throwIfNoEntry: false })?.mtimeMs ?? 0));
if (SOURCES.some((name) => changedSince(join(ROOT, name), builtAt))) npm(ROOT, "run", "--silent", "build");
replaceLinkToClone();
