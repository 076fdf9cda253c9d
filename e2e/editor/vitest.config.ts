import { defineConfig } from "vitest/config";

// Run through `npm run test:editor`, which makes the packages and sets up the network.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["*.test.ts"],
    fileParallelism: false,
    testTimeout: 400_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 45_000 } },
  },
});
