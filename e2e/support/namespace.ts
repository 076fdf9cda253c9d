import { spawnSync } from "node:child_process";
import { buildNetwork } from "./network.ts";

export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", ...options });
  if (error) console.error(`Cannot run ${program}. These tests need Linux; CONTRIBUTING.md lists the packages.`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Runs Vitest in a new network namespace, by running this file there. */
export function runInNamespace(config, args) {
  const privileges = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  run("unshare", ["--net", ...privileges, "npx", "tsx", import.meta.filename, config, ...args]);
}

if (process.argv[1] === import.meta.filename) {
  const env = { ...process.env, E2E_PHONE_NAMESPACE: String(await buildNetwork()) };
  run("npx", ["vitest", "run", "--config", ...process.argv.slice(2)], { env });
  process.exit(0);
}
