// `npm run store-home -- VERSION [COMPA]`: stores a home that this built `compa` made, and what it reads back from it.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onOwnComputer, run } from "./computer.ts";

const ROOT = join(import.meta.dirname, "../../../..");
const [version, program = join(ROOT, "dist/compa.cjs")] = process.argv.slice(2);
if (!/^\d+\.\d+\.\d+$/.test(version)) throw new Error('Name the release, as in "npm run store-home -- 0.4.0".');
const compa = resolve(program);
const stored = join(import.meta.dirname, `home-${version}`);
const folder = mkdtempSync(join(tmpdir(), "compa-stored-"));
try {
  await onOwnComputer(folder, "fill.ts", compa);
  // These name where Node and the package are, and every start writes them anew.
  for (const name of ["bin", "bridge.log"]) rmSync(join(folder, "dev/.compa", name), { recursive: true, force: true });
  const traces = [ROOT, dirname(compa), process.execPath, folder, `"${hostname()}"`];
  for (const name of readdirSync(join(folder, "dev"), { recursive: true })) {
    const path = join(folder, "dev", name);
    const trace = statSync(path).isFile() && traces.find((text) => readFileSync(path).includes(text));
    if (trace) throw new Error(`${name} holds ${trace}, which is of this machine.`);
  }
  await run("tar", [
    "-czf",
    `${stored}.tgz`,
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "--sort=name",
    "-C",
    folder,
    "dev",
  ]);
  writeFileSync(`${stored}.json`, await onOwnComputer(folder, "open.ts", compa));
  await run("npx", ["biome", "format", "--write", `${stored}.json`]);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
