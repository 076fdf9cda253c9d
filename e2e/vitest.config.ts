import { defineConfig } from "vitest/config";

// Run through `npm run test:e2e`, which sets up the network that these tests need.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["*.test.ts"],
    exclude: ["install.test.ts"],
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
