// `npm run test:e2e`: installs the real agents, then runs the tests in a network namespace with no way out.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { buildNetwork } from "./network.ts";

const E2E = join(import.meta.dirname, "..");
const INSIDE = "--inside-namespace";
const [first, ...rest] = process.argv.slice(2);

function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { stdio: "inherit", ...options });
  if (error) console.error(`Cannot run ${program}. These tests need Linux; CONTRIBUTING.md lists the packages.`);
  if (status !== 0) process.exit(status ?? 1);
}

if (first === INSIDE) {
  const env = { ...process.env, E2E_PHONE_NAMESPACE: String(await buildNetwork()) };
  run("npx", ["vitest", "run", "--config", join(E2E, "vitest.config.ts"), ...rest], { env });
  process.exit(0);
}
run("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: join(E2E, "agents") });
const privileges = process.getuid?.() === 0 ? [] : ["--map-root-user"];
run("unshare", ["--net", ...privileges, "npx", "tsx", import.meta.filename, INSIDE, ...process.argv.slice(2)]);
