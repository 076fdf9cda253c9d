// One task, given to `compa agent --acp` in a scratch folder, with this program in the person's place.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { NOTE_KEY } from "@compa/local/contracts/acp-meta";
import { isSolved, setUp, type Task, writeFiles } from "./task.ts";

const COMPA = join(import.meta.dirname, "../dist/compa.cjs");
/** For the agent to end its turn, or its processes, once it is told to. */
const GRACE_MS = 15_000;
const DENIAL = "This is an unattended run. Only edits in the workspace, and commands with no network, are allowed.";

interface Conditions {
  env: NodeJS.ProcessEnv;
  /** The contents of the scratch home's codra.json. */
  settings: object;
  timeoutMs: number;
  /** Commands may run where there is no sandbox. */
  unsandboxed: boolean;
}

export interface Outcome {
  task: string;
  solved: boolean;
  /** ACP's reason for the turn's end, "timeout" or "error". */
  ended: string;
  error?: string;
  tokens: number;
  cost?: number;
  seconds: number;
}

const lacksSandbox = ({ kind, rawInput }: acp.ToolCallUpdate): boolean =>
  kind === "execute" && "sandbox" in Object(rawInput);

export function isAllowed(call: acp.ToolCallUpdate, workspace: string, unsandboxed: boolean): boolean {
  if (call.kind === "switch_mode") return true;
  if (call.kind === "execute") return unsandboxed || !lacksSandbox(call);
  const paths = call.locations?.map(({ path }) => relative(workspace, path)) ?? [];
  const isInside = (path: string): boolean =>
    !isAbsolute(path) && !/^\.\.(?:[\\/]|$)|(?:^|[\\/])\.git(?:[\\/]|$)/i.test(path);
  return call.kind === "edit" && paths.length > 0 && paths.every(isInside);
}

async function converse(
  task: Task,
  workspace: string,
  conditions: Conditions,
): Promise<Omit<Outcome, "task" | "solved">> {
  const { env, timeoutMs, unsandboxed } = conditions;
  const start = performance.now();
  const child = spawn(process.execPath, [COMPA, "agent", "--acp"], {
    cwd: workspace,
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const seen: Omit<Outcome, "task" | "solved" | "seconds"> = { ended: "", tokens: 0 };
  const { agent } = acp
    .client({ name: "eval" })
    .onNotification("session/update", ({ params: { update } }) => {
      if (update.sessionUpdate !== "usage_update") return;
      seen.tokens += update.used;
      seen.cost = update.cost?.amount;
    })
    .onRequest("session/request_permission", ({ params: { toolCall, options } }) => {
      if (!unsandboxed && lacksSandbox(toolCall)) {
        seen.error = `No sandbox can run here (${toolCall.rawInput.sandbox}). On a machine that you can throw away, add --unsandboxed.`;
        return { outcome: { outcome: "cancelled" } };
      }
      const kind = isAllowed(toolCall, workspace, unsandboxed) ? "allow_once" : "reject_once";
      const optionId = options.find((option) => option.kind === kind)?.optionId ?? "";
      return { outcome: { outcome: "selected", optionId }, _meta: { [NOTE_KEY]: DENIAL } };
    })
    .onRequest("elicitation/create", () => ({
      action: "accept",
      content: { answer: "Nobody is here. Decide yourself." },
    }))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));

  const stopping = setTimeout(() => {
    seen.ended = "timeout";
    child.stdin.end();
  }, timeoutMs);
  const killing = setTimeout(() => child.kill("SIGKILL"), timeoutMs + GRACE_MS);
  try {
    await agent.request("initialize", { protocolVersion: 1, clientCapabilities: { elicitation: { form: {} } } });
    const { sessionId } = await agent.request("session/new", { cwd: workspace, mcpServers: [] });
    const { stopReason } = await agent.request("session/prompt", {
      sessionId,
      prompt: [{ type: "text", text: task.prompt }],
    });
    seen.ended ||= stopReason;
  } catch (error) {
    if (!seen.ended) seen.error ??= error instanceof Error ? error.message : String(error);
  }
  const seconds = Math.round((performance.now() - start) / 100) / 10;
  clearTimeout(stopping);
  child.stdin.end();
  await closed;
  clearTimeout(killing);
  return { ...seen, ...(seen.error && { ended: "error" }), seconds };
}

export async function attempt(task: Task, conditions: Conditions): Promise<Outcome> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "codra-eval-")));
  const [workspace, home] = [join(scratch, "project"), join(scratch, "compa")];
  try {
    setUp(task, workspace);
    writeFiles(home, { "codra.json": JSON.stringify(conditions.settings) });
    const outcome = await converse(task, workspace, { ...conditions, env: { ...conditions.env, COMPA_HOME: home } });
    return { task: task.name, solved: await isSolved(task, workspace), ...outcome };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
