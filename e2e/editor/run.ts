// `npm run test:editor`: packages the extension, then runs its tests in a network namespace with no way out.
// With a filter, only this computer's package is made.
import { join } from "node:path";
import { run, runInNamespace } from "../support/namespace.ts";

const filters = process.argv.slice(2);
const packager = join(import.meta.dirname, "../../plugins/vscode-extension/scripts/package.ts");
run("npx", ["tsx", packager, ...(filters.length === 0 || filters.includes("packages") ? ["all"] : [])]);
runInNamespace(join(import.meta.dirname, "vitest.config.ts"), filters);
