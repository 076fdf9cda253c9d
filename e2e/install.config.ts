import { defineConfig } from "vitest/config";

// These need the npm registry, so they cannot run in the network namespace of the other end-to-end tests.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["install.test.ts"],
    testTimeout: 900_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
