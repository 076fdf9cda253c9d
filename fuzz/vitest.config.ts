// `npm run fuzz`: the tests that take their counts from runs.ts, with a fresh seed.
import { randomInt } from "node:crypto";
import { defineConfig } from "vitest/config";

const { FUZZ_SEED = String(randomInt(2 ** 31)), FUZZ_TIMES = "30" } = process.env;
if (!/^-?\d+$/.test(FUZZ_SEED) || !/^[1-9]\d*$/.test(FUZZ_TIMES)) {
  throw new Error("Set FUZZ_SEED to a whole number, and FUZZ_TIMES to one of at least 1.");
}
const repeat = `To repeat this run: FUZZ_SEED=${FUZZ_SEED} FUZZ_TIMES=${FUZZ_TIMES} npm run fuzz`;

export default defineConfig({
  // At the start, since a parser that hangs would keep a failure from printing it.
  plugins: [{ name: "print-seed", configureVitest: () => console.log(repeat) }],
  test: {
    include: [
      "packages/tunnel/test/{calls,handshake,link,offer}.test.ts",
      "packages/risk/test/{against-bash,mask,properties,rules}.test.ts",
      "packages/bridge/test/{agent-output-fuzz,every-installer,hook-fuzz,installer,rules-file}.test.ts",
      "packages/agent/test/model-choice.test.ts",
    ],
    env: { FUZZ_SEED, FUZZ_TIMES },
    testTimeout: 30_000 * Number(FUZZ_TIMES),
    expect: { poll: { timeout: 15_000 } },
  },
});
