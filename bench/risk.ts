import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { rate } from "@compa/risk";
import { nodeFacts } from "@compa/risk/node";
import { percentile, type Row } from "./measure.ts";

const ROOT = join(import.meta.dirname, "..");
const ROUNDS = 40;
const PAUSE_MS = 5;

/** The sample commands, rated in a package of this repository, with facts from the real disk. */
export async function riskRow(): Promise<Row> {
  const cwd = join(ROOT, "packages/risk");
  const lines = readFileSync(join(cwd, "test/cases/sample.jsonl"), "utf8").trim().split("\n");
  const commands: string[] = lines.map((line) => JSON.parse(line).command);
  const facts = nodeFacts();
  const samples: number[] = [];
  for (const command of Array.from({ length: ROUNDS }, () => commands).flat()) {
    // Commands come one at a time. Back to back, the tail measures V8's compiler threads taking our core.
    await sleep(PAUSE_MS);
    const start = performance.now();
    rate({ kind: "shell", command, cwd }, ROOT, facts);
    samples.push(performance.now() - start);
  }
  return { name: "risk, p99", unit: "ms", ours: percentile(samples, 0.99), budget: 2 };
}
