import type { Passage } from "../../guard/approach.ts";
import { passGate } from "../../guard/gate.ts";
import { LONGEST_WAIT_MS } from "../../inbox/request.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import type { AgentHost, HookCall } from "../adapter.ts";
import { readTextFile } from "../file-edit.ts";
import { consentFile } from "./consent.ts";
import { describeCall, type Payload } from "./hook-payload.ts";

/** Just under the hook's timeout. */
const LIMIT_MS = LONGEST_WAIT_MS - 30_000;

/** Release 0.1.0 had Codex run this hook in the background, where a card or a denial would come after the tool. */
function isWaitedFor({ home }: AgentHost): boolean {
  const consent = readTextFile(consentFile(home));
  return consent.kind !== "text" || /"guard":\s*true/.test(consent.text);
}

/** Codex cannot be made to ask: it takes "ask" for a broken hook, and runs the tool. */
export async function gate(
  host: AgentHost,
  call: HookCall,
  session: SessionHandle,
  payload: Payload,
  subagent: string | undefined,
): Promise<Passage> {
  if (!isWaitedFor(host) || payload.tool_name === "request_user_input") return {};
  return passGate(host, call, session, {
    ...describeCall(payload),
    subagent,
    limitMs: LIMIT_MS,
    deny(permissionDecisionReason) {
      const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason };
      return { stdout: `${JSON.stringify({ hookSpecificOutput })}\n` };
    },
  });
}
