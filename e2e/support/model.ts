import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { firstLine } from "./computer.ts";

/** A scripted model server; model-script.mjs describes the steps. `heard()` is all that the agent has sent it. */
export async function startModel(computer, steps) {
  const script = join(computer.home, "steps.json");
  const log = join(computer.home, "model.jsonl");
  writeFileSync(script, JSON.stringify(steps));
  const server = join(import.meta.dirname, "mock-model.mjs");
  const port = await firstLine(computer.start(process.execPath, [server, "--script", script, "--log", log]).child);
  return { url: `http://127.0.0.1:${port}`, heard: () => (existsSync(log) ? readFileSync(log, "utf8") : "") };
}
