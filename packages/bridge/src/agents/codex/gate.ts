import type { Approach } from "../../guard/approach.ts";
import { LONGEST_WAIT_MS } from "../../inbox/request.ts";
import type { AgentHost } from "../adapter.ts";
import { readTextFile } from "../file-edit.ts";
import { consentFile } from "./consent.ts";
import { describeCall, type Payload, subagentOf } from "./hook-payload.ts";

/** Just under the hook's timeout. */
const LIMIT_MS = LONGEST_WAIT_MS - 30_000;

/** Release 0.1.0 had Codex run this hook in the background, where a card or a denial would come after the tool. */
function isWaitedFor({ home }: AgentHost): boolean {
  const consent = readTextFile(consentFile(home));
  return consent.kind !== "text" || /"guard":\s*true/.test(consent.text);
}

/** Codex cannot be made to ask: it takes "ask" for a broken hook, and runs the tool. */
export function approachOf(host: AgentHost, payload: Payload): Approach | undefined {
  if (!isWaitedFor(host) || payload.tool_name === "request_user_input") return undefined;
  return {
    ...describeCall(payload),
    subagent: subagentOf(payload),
    limitMs: LIMIT_MS,
    deny(permissionDecisionReason) {
      const hookSpecificOutput = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason };
      return { stdout: `${JSON.stringify({ hookSpecificOutput })}\n` };
    },
  };
}
