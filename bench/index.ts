import { execFile } from "node:child_process";
import { appendFileSync } from "node:fs";
import { promisify } from "node:util";
import { changedFiles } from "./checkpoint.ts";
import { startCodra } from "./codra.ts";
import { compare, type Row, timed } from "./measure.ts";
import type { Rig } from "./rig.ts";

const RUNS = 15;

/** A `search` call of the agent's, from its start to its result, for a word just added to 10 of the checkpoint row's files. */
export async function indexRow(rig: Pick<Rig, "compa" | "env">, workspace: string): Promise<Row> {
  const codra = await startCodra(rig, workspace);
  async function search(query: string): Promise<{ time: number; text: string }> {
    const heard = await codra.play([{ tool: "search", input: { query } }]);
    const [start, end] = heard.filter(({ update }) => update.sessionUpdate.startsWith("tool_call"));
    if (!start || !end) throw new Error("The agent did not search.");
    return { time: end.at - start.at, text: JSON.stringify(end.update) };
  }
  let round = 0;
  async function refresh(): Promise<number> {
    const word = `mark${round++}`;
    const files = changedFiles(workspace);
    for (const file of files) appendFileSync(file, `// ${word}\n`);
    const { time, text } = await search(word);
    if (text.split(`// ${word}`).length - 1 !== files.length) throw new Error(`The search gave ${text}`);
    return time;
  }
  try {
    while ((await search("nothing")).text.includes("still being built"));
    const status = () => promisify(execFile)("git", ["status"], { cwd: workspace, env: rig.env });
    const at = await compare(refresh, () => timed(status), RUNS);
    return { name: "index", unit: "ms", ...at(0.5), budget: 3 };
  } finally {
    await codra.stop();
  }
}
