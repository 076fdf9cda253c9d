import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import { startCodra } from "./codra.ts";
import { percentile, type Row } from "./measure.ts";
import type { Rig } from "./rig.ts";

/** With their results these are about 170,000 tokens, near the end of a usual context. */
const READS = 500;
const SAMPLES = 100;
const SMALL_FILE = "export const answer = (): number => 42;\n".repeat(30);
const BUDGET_MS = 10;

function reply(step: number): string {
  const read = { name: "read_file", arguments: JSON.stringify({ path: `${step}.ts` }) };
  const choice =
    step < READS
      ? { delta: { tool_calls: [{ index: 0, id: `call_${step}`, function: read }] }, finish_reason: "tool_calls" }
      : { delta: { content: "Done" }, finish_reason: "stop" };
  return `data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`;
}

/** From the model's call to the last byte of the request that holds its result: gate, read, store, client and all. */
export async function agentRows(rig: Pick<Rig, "folder" | "compa" | "env">): Promise<Row[]> {
  const cwd = join(rig.folder, "agent-project");
  const home = findHome(join(rig.folder, "agent-home"));
  for (const folder of [cwd, home.dir]) mkdirSync(folder);
  for (let file = 0; file < READS; file++) writeFileSync(join(cwd, `${file}.ts`), SMALL_FILE);
  writeFileSync(home.codraSettings, JSON.stringify({ contextSize: 1_000_000, maxSteps: READS + 1 }));

  const times: number[] = [];
  let steps = 0;
  let answeredAt = 0;
  // The scripted server parses each request, which with a long history would count as our time.
  const model = createServer((request, response) => {
    request.resume().on("end", () => {
      if (request.method !== "POST") return response.writeHead(404).end();
      if (steps > 0) times.push(performance.now() - answeredAt);
      const body = reply(steps++);
      answeredAt = performance.now();
      return response.setHeader("content-type", "text/event-stream").end(body);
    });
  });
  const codra = await startCodra({ compa: rig.compa, env: { ...rig.env, COMPA_HOME: home.dir } }, cwd, model);
  const heard = await codra.play([]).finally(codra.stop);
  const completed = heard.filter(({ update }) => "status" in update && update.status === "completed").length;
  if (completed !== READS) throw new Error(`The agent read ${completed} of ${READS} files.`);
  const row = (name: string, samples: number[]): Row => ({
    name,
    unit: "ms",
    ours: percentile(samples, 0.5),
    budget: BUDGET_MS,
  });
  return [row("agent", times.slice(0, SAMPLES)), row(`agent, after ${READS - SAMPLES} reads`, times.slice(-SAMPLES))];
}
