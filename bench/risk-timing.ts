// Rates the sample commands in a package of the repository that is its argument, with facts from the real disk, and
// prints the times.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { rate } from "@compa/risk";
import { nodeFacts } from "@compa/risk/node";

const ROUNDS = 40;
const PAUSE_MS = 5;

const [root = ""] = process.argv.slice(2);
const cwd = join(root, "packages/risk");
const lines = readFileSync(join(cwd, "test/cases/sample.jsonl"), "utf8").trim().split("\n");
const commands: string[] = lines.map((line) => JSON.parse(line).command);
const facts = nodeFacts();
const samples: number[] = [];
for (const command of Array.from({ length: ROUNDS }, () => commands).flat()) {
  // Commands come one at a time. Back to back, the tail measures V8's compiler threads taking our core.
  await sleep(PAUSE_MS);
  const start = performance.now();
  rate({ kind: "shell", command, cwd }, root, facts);
  samples.push(performance.now() - start);
}
console.log(JSON.stringify(samples));
