const { FUZZ_SEED, FUZZ_TIMES } = process.env;

/** A property's own seed and count in `npm test`. `npm run fuzz` gives another seed, and many times the count. */
export function runs(seed: number, numRuns: number): { seed: number; numRuns: number } {
  return FUZZ_SEED ? { seed: Number(FUZZ_SEED), numRuns: numRuns * Number(FUZZ_TIMES ?? 1) } : { seed, numRuns };
}
