// `npm run test:e2e`: installs the real agents, then runs each test file in a network namespace with no way out.
import { readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { run, startInNamespace } from "./namespace.ts";

const E2E = join(import.meta.dirname, "..");
const MAX_LANES = 4;

const args = process.argv.slice(2);
const options = args.filter((word) => word.startsWith("-"));
const filters = args.filter((word) => !word.startsWith("-"));
const size = (name) => statSync(join(E2E, name)).size;
// The longest first, roughly, so that the lanes end together.
const files = readdirSync(E2E)
  .filter((name) => name.endsWith(".test.ts") && name !== "install.test.ts")
  .filter((name) => filters.length === 0 || filters.some((filter) => name.includes(filter.replace(/^e2e\//, ""))))
  .sort((a, b) => size(b) - size(a));
if (files.length === 0) throw new Error(`No test file in e2e/ matches ${filters.join(" or ")}.`);

async function lane() {
  for (let name = files.shift(); name; name = files.shift()) {
    const { passed, output } = await startInNamespace(join(E2E, "vitest.config.ts"), [join(E2E, name), ...options]);
    console.log(`-- ${name}\n${output}`);
    if (!passed) process.exitCode = 1;
  }
}

run("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: join(E2E, "agents") });
// The tests mostly wait for agents and browsers.
await Promise.all(Array.from({ length: Math.min(availableParallelism(), MAX_LANES) }, lane));
