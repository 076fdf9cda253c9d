import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import { buildNetwork } from "./network.ts";

export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", ...options });
  if (error) console.error(`Cannot run ${program}. These tests need Linux; CONTRIBUTING.md lists the packages.`);
  if (status !== 0) process.exit(status ?? 1);
}

/** The arguments of `unshare` that run Vitest in a new network namespace, by running this file there. */
function inNamespace(config, args) {
  const privileges = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  return ["--net", ...privileges, process.execPath, "--import", "tsx", import.meta.filename, config, ...args];
}

export function runInNamespace(config, args) {
  run("unshare", inNamespace(config, args));
}

/** For one of several runs at once, whose output must not mix. */
export async function startInNamespace(config, args) {
  const child = spawn("unshare", inNamespace(config, args), { stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  const [code] = await once(child, "close");
  return { passed: code === 0, output };
}

if (process.argv[1] === import.meta.filename) {
  // A new namespace has no address at all. Anywhere else, the test network would be added to a real one.
  if (Object.keys(networkInterfaces()).length > 0) throw new Error('Run "npm run test:e2e" or "npm run test:editor".');
  const env = { ...process.env, E2E_PHONE_NAMESPACE: String(await buildNetwork()) };
  run("npx", ["vitest", "run", "--config", ...process.argv.slice(2)], { env });
  process.exit(0);
}
