// `npm run test:e2e`: installs the real agents, then runs the tests in a network namespace with no way out.
import { join } from "node:path";
import { run, runInNamespace } from "./namespace.ts";

const E2E = join(import.meta.dirname, "..");

run("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: join(E2E, "agents") });
runInNamespace(join(E2E, "vitest.config.ts"), process.argv.slice(2));
