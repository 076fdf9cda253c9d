// `npm run soak`: runs each fault at once, in namespaces of its own, on a private copy of the built package.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { Rig } from "../bench/rig.ts";
import { FAULTS, QUICK, type Size, WHOLE } from "./faults.ts";

const NAMES = Object.keys(FAULTS);
const USAGE = `Usage: npm run soak -- [FAULT...] [--quick] [--kills COUNT] [--minutes MINUTES] [--keep]
The faults: ${NAMES.join(", ")}.`;
const NAMESPACES = ["--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"];

function readArguments(): { names: string[]; size: Size; keep: boolean } {
  const [flag, number] = [{ type: "boolean" }, { type: "string" }] as const;
  const options = { quick: flag, keep: flag, kills: number, minutes: number };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const usual = values.quick ? QUICK : WHOLE;
    const [kills, minutes] = [Number(values.kills ?? usual.kills), Number(values.minutes ?? usual.minutes)];
    const unknown = positionals.find((name) => !NAMES.includes(name));
    if (unknown) throw new Error(`There is no fault "${unknown}".`);
    if (!(kills >= 1 && minutes > 0)) throw new Error("--kills and --minutes take a number above 0.");
    if (process.platform !== "linux") throw new Error("The soak needs Linux's namespaces.");
    return { names: positionals.length ? positionals : NAMES, size: { ...usual, kills, minutes }, keep: !!values.keep };
  } catch (error) {
    console.error(`${error instanceof Error ? error.message : error}\n${USAGE}`);
    process.exit(2);
  }
}

const { names, size, keep } = readArguments();
const copy = new Rig();
const rigs = [copy];
process.on("exit", () => {
  for (const rig of keep ? [copy] : rigs) rig.remove();
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const dist = join(copy.prefix, "dist");
cpSync(join(import.meta.dirname, "../dist"), dist, { recursive: true, filter: (path) => !path.endsWith(".vsix") });
mkdirSync(dirname(copy.compa));
symlinkSync(join(dist, "compa.cjs"), copy.compa);

async function run(name: string): Promise<boolean> {
  const rig = new Rig();
  rigs.push(rig);
  const privileges = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  // The shell is the first process, which adopts orphans. All the others end with it.
  const first = ["sh", "-c", '"$@"; exit $?', "sh"];
  const inside = ["--import", "tsx", join(import.meta.dirname, "inside.ts"), name, copy.compa, JSON.stringify(size)];
  const startedAt = Date.now();
  const child = spawn("unshare", [...NAMESPACES, ...privileges, ...first, process.execPath, ...inside], {
    env: { ...rig.env, PATH: `${rig.env.PATH}:/usr/sbin:/sbin`, SHELL: "/bin/sh" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  process.on("exit", () => child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (text) => (output += text));
  child.stderr.on("data", (text) => process.stderr.write(`${name}: ${text}`));
  const [code] = await once(child, "close");
  const heading = `${code === 0 ? "ok  " : "FAIL"}  ${name}, ${Math.round((Date.now() - startedAt) / 1000)} s`;
  console.log([heading, ...output.trimEnd().split("\n"), ...(keep ? [`Kept ${rig.folder}`] : [])].join("\n      "));
  return code === 0;
}

const results = await Promise.all(names.map(run));
const failed = names.filter((_, index) => !results[index]);
console.log(failed.length > 0 ? `Failed: ${failed.join(", ")}.` : `Nothing was lost under: ${names.join(", ")}.`);
process.exit(failed.length > 0 ? 1 : 0);
