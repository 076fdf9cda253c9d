// `npm run simulate -- [COUNT] [FIRST SEED]`
import { report, simulateMany } from "./simulate.ts";

const [count = 10_000, first = 1] = process.argv.slice(2).map(Number);
if (![count, first].every(Number.isSafeInteger) || count < 1) {
  console.error("Give a number of seeds, and perhaps the first: npm run simulate -- 500 1");
  process.exit(2);
}
const { total, breach } = await simulateMany(first, count);
if (breach) {
  console.error([...breach.story, report(breach)].join("\n"));
  process.exit(1);
}
console.log(`${count} seeds held every invariant.`, total);
