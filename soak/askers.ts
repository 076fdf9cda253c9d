// The ways in which a request is made. Each resolves with the answer that its agent would act on, if any.
import { callHook, callUntilAnswered, newAskKey } from "@compa/local/socket/call";
import type { Computer } from "./computer.ts";
import type { Account, Answer } from "./ledger.ts";

const FIRST_CONTACT_MS = 10_000;

export type Asker = (computer: Computer, account: Account) => Promise<Answer | undefined>;

function hookInput({ workspace }: Computer, session: string, fields: object): object {
  const payload = JSON.stringify({ session_id: session, cwd: workspace, permission_mode: "default", ...fields });
  return { key: newAskKey(), agent: "claude-code", payload, startedAt: Date.now() };
}

/** An event of Claude Code's that waits for nobody. */
export function report(computer: Computer, session: string, fields: object): Promise<unknown> {
  return callHook({ home: computer.home, input: hookInput(computer, session, fields), timeoutMs: 60_000 });
}

function ask<Last extends object>({ home }: Computer, account: Account, method: string, input: object) {
  const call = { home, tokenFile: home.askToken, method, input, timeoutMs: FIRST_CONTACT_MS };
  return callUntilAnswered<Last>(call, () => (account.accepted = true)).catch(() => undefined);
}

/** What Claude Code's permission hook does, less starting a process. */
export const asHook: Asker = async (computer, account) => {
  const fields = { hook_event_name: "PermissionRequest", tool_name: "Bash", tool_input: { command: account.command } };
  const last = await ask<{ output: string }>(computer, account, "AskService/Hook", hookInput(computer, "asks", fields));
  const decision = last?.output && JSON.parse(last.output).hookSpecificOutput.decision;
  return decision ? { option: decision.behavior, note: /tap-\d+/.exec(decision.message)?.[0] ?? "" } : undefined;
};

/** What `compa ask` does, less starting a process. */
export async function asScript(computer: Computer, account: Account, more: object = {}): Promise<Answer | undefined> {
  type Last = { settled: { answer?: { optionId: string; text?: string; by: { name: string } } } };
  const action = { shell: { command: account.command } };
  const input = { key: newAskKey(), workspace: computer.workspace, action, ...more };
  const answer = (await ask<Last>(computer, account, "AskService/Ask", input))?.settled.answer;
  return answer && { option: answer.optionId, note: answer.text ?? "", by: answer.by.name };
}

/** The command itself. It exits with 2 if the request was not accepted. */
export const asCommand: Asker = async (computer, account) => {
  const { code, stderr } = await computer.run("ask", "--command", account.command);
  account.accepted = code !== 2;
  const [, by, note] = /Denied by (.*): (.*)/.exec(stderr) ?? [];
  return code === 0 ? { option: "allow" } : code === 1 ? { option: "deny", by, note } : undefined;
};
