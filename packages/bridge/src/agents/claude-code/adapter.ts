import { DESK } from "../../inbox/options.ts";
import { LONGEST_WAIT_MS } from "../../inbox/request.ts";
import { pathWithin, titleOf } from "../../inbox/title.ts";
import type { Adapter, Asking, HookEvent, Report } from "../adapter.ts";
import { unreadablePayload } from "../payload.ts";
import { describeCall } from "./actions.ts";
import { AgentProcess } from "./agent-process.ts";
import { Calls } from "./calls.ts";
import { hookOutput, optionsFor } from "./decision.ts";
import type { ClaudeEnvironment } from "./environment.ts";
import { type Payload, readPayload } from "./payload.ts";
import { RequestWatch } from "./watch.ts";

const AGENTS_KEPT = 200;
/** Just under the hook's timeout, so that the request ends as expired before Claude Code ends the hook. */
const WAIT_MS = LONGEST_WAIT_MS - 10_000;

interface Actor {
  calls: Calls;
  sessionEndedAt: number;
}

/** The project's folder, unless the agent has left it. */
function workspaceOf({ cwd }: Payload, { CLAUDE_PROJECT_DIR: project }: ClaudeEnvironment): string {
  return project && pathWithin(project, cwd) !== undefined ? project : cwd;
}

export class ClaudeCodeAdapter implements Adapter {
  /** Main agents and subagents, the most recently used last. */
  readonly #actors = new Map<string, Actor>();

  handle(event: HookEvent): Asking | Report {
    const payload = readPayload(event.payload);
    if (payload.hook_event_name === "PermissionRequest") return this.#ask(payload, event);
    this.#note(payload, event.startedAt);
    return { kind: "report", session: payload.session_id };
  }

  #actor(session: string, subagent: string | undefined): Actor {
    const key = JSON.stringify([session, subagent]);
    const actor = this.#actors.get(key) ?? { calls: new Calls(), sessionEndedAt: 0 };
    this.#actors.delete(key);
    this.#actors.set(key, actor);
    const [oldest] = this.#actors.keys();
    if (oldest && this.#actors.size > AGENTS_KEPT) this.#actors.delete(oldest);
    return actor;
  }

  #note(payload: Payload, at: number): void {
    const actor = this.#actor(payload.session_id, payload.agent_id);
    switch (payload.hook_event_name) {
      case "PreToolUse":
        actor.calls.started(payload, at);
        break;
      case "PostToolUse":
      case "PostToolUseFailure":
      case "PostToolBatch":
        for (const call of payload.tool_calls ?? [payload]) actor.calls.ended(call, at);
        break;
      case "Stop":
      case "StopFailure":
      case "SubagentStop":
        actor.calls.turnEnded(at);
        break;
      case "SessionEnd":
        actor.sessionEndedAt = at;
        break;
    }
  }

  #ask(payload: Payload, { environment, startedAt }: HookEvent): Asking {
    const { session_id: session, agent_id: subagent, tool_name: toolName } = payload;
    if (!toolName) throw unreadablePayload('has no "tool_name"');
    const main = this.#actor(session, undefined);
    const { calls } = this.#actor(session, subagent);
    const isSubagent = subagent !== undefined;
    const watch = new RequestWatch({
      process: AgentProcess.find(environment, session),
      isSubagent,
      callEnded: calls.asked(payload, startedAt),
      turnEnded: () => calls.turnEndedAfter(startedAt),
      sessionEnded: () => main.sessionEndedAt > startedAt,
      subagentInForeground: () => main.calls.awaitsSubagent(),
    });
    return {
      kind: "asking",
      mayHidePrompt: isSubagent,
      look: (request) => watch.look(request),
      explainExit: () => watch.explainExit(),
      output: (request) => hookOutput(request, payload),
      draft() {
        const workspace = workspaceOf(payload, environment);
        const { action, reason } = describeCall(toolName, payload.tool_input, payload.cwd);
        return {
          agentLabel: "Claude Code",
          session,
          subagent: isSubagent ? payload.agent_type || "subagent" : "",
          workspace,
          title: titleOf(action, workspace),
          reason,
          action,
          options: [...optionsFor(action, payload), ...(isSubagent ? [DESK] : [])],
          waitMs: WAIT_MS,
        };
      },
    };
  }
}
