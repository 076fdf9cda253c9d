import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const ALL = ["{packages,plugins}/*/test/**/*.test.ts"];
/** These replace a module, or count on one that has cached nothing yet. */
const APART = [
  "packages/bridge/test/{devices-network,devices-reconnect,driven-input}.test.ts",
  "plugins/vscode-extension/test/relay-setting.test.ts",
];

export default defineConfig({
  test: {
    // Tests mostly wait for other processes, so a small machine is idle unless there are more workers than cores.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 30_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 15_000 } },
    projects: [
      // Loading the same modules anew for each file would take a fifth of the time.
      { extends: true, test: { name: "shared", include: ALL, exclude: APART, isolate: false, restoreMocks: true } },
      { extends: true, test: { name: "apart", include: APART } },
    ],
  },
});
