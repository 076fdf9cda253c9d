import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ownerClient } from "@compa/client/node";
import { callUntilAnswered } from "@compa/local/socket/call";
import { Cover } from "@compa/proto/request";
import { compare, type Row, timed } from "./measure.ts";
import type { Rig } from "./rig.ts";

const FILES = 50_000;
const CHANGED = 10;
const RUNS = 15;
/** Until files are this old, git and we both read them rather than trust their times. */
const SETTLING_MS = 2100;

function file(workspace: string, number: number): string {
  return join(workspace, `p${number % 50}`, `m${number % 2500}`, `f${number}.ts`);
}

export function changedFiles(workspace: string): string[] {
  return Array.from({ length: CHANGED }, (_, number) => file(workspace, number * 4999));
}

/** From the hook that reports a prompt until the turn's checkpoint is listed, in a repository with 2,500 folders. */
export async function checkpointRow({ home, env }: Pick<Rig, "home" | "env">, workspace: string): Promise<Row> {
  for (let number = 0; number < FILES; number++) {
    if (number < 2500) mkdirSync(dirname(file(workspace, number)), { recursive: true });
    writeFileSync(file(workspace, number), `export const value = ${number};\n`);
  }
  await sleep(SETTLING_MS);
  const git = (...args: string[]) => promisify(execFile)("git", args, { cwd: workspace, env });
  await git("init", "-q");
  await git("add", "-A");
  await git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "Files");

  const { checkpoints } = ownerClient(home);
  async function report(event: "UserPromptSubmit" | "Stop", prompt: string): Promise<void> {
    const payload = JSON.stringify({ session_id: "large", cwd: workspace, hook_event_name: event, prompt });
    const input = { key: randomUUID(), agent: "claude-code", payload, startedAt: Date.now() };
    await callUntilAnswered(
      { home, tokenFile: home.askToken, method: "AskService/Hook", input, timeoutMs: 9000 },
      () => {},
    );
    for (;;) {
      const [latest] = (await checkpoints.listCheckpoints({ workspace })).checkpoints;
      if (latest?.title === prompt && latest.cover === Cover.FULL && latest.open === (event !== "Stop")) return;
      if (latest?.coverReason && !latest.coverReason.includes("still")) throw new Error(latest.coverReason);
    }
  }
  async function turn(): Promise<number> {
    for (const path of changedFiles(workspace)) appendFileSync(path, "// changed\n");
    const prompt = `Turn at ${Date.now()}`;
    const time = await timed(() => report("UserPromptSubmit", prompt));
    await report("Stop", prompt);
    return time;
  }
  await turn();
  const at = await compare(turn, () => timed(() => git("status")), RUNS);
  return { name: "checkpoint", unit: "ms", ...at(0.5), budget: 3 };
}
