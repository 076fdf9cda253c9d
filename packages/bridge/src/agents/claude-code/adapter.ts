import { isInside } from "@compa/local/files/paths";
import type { Approach } from "../../guard/approach.ts";
import { passGate } from "../../guard/gate.ts";
import { atOwnPrompt } from "../../guard/own-prompt.ts";
import { ALLOW, DESK } from "../../inbox/options.ts";
import { LONGEST_WAIT_MS } from "../../inbox/request.ts";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { readPayload, unreadablePayload } from "../payload.ts";
import { describeCall } from "./actions.ts";
import { AgentProcess } from "./agent-process.ts";
import { Conversation } from "./conversation.ts";
import { hookOutput, interruptOutput, optionsFor, preToolOutput } from "./decision.ts";
import type { ClaudeEnvironment } from "./environment.ts";
import { EVENTS, PATIENT } from "./events.ts";
import { isForeign, type Payload, payloadSchema } from "./payload.ts";
import { quickAction } from "./tool-reports.ts";
import { RequestWatch } from "./watch.ts";

const CONVERSATIONS_KEPT = 100;
/** Just under the hook's timeout, so that the request ends as expired before Claude Code ends the hook. */
const WAIT_MS = LONGEST_WAIT_MS - 10_000;
/** The same for a pre-tool entry of release 0.1.0, with time left for a checkpoint or for the hook to give up. */
const OLD_ENTRY_MS = 7000;

/** The project's folder, unless the agent has left it. */
function workspaceOf({ cwd }: Payload, { CLAUDE_PROJECT_DIR: project }: ClaudeEnvironment): string {
  return project && isInside(project, cwd) ? project : cwd;
}

function isHeadless(environment: ClaudeEnvironment): boolean {
  return environment.CLAUDE_CODE_ENTRYPOINT === "sdk-cli";
}

function subagentOf({ agent_id: id, agent_type: kind }: Payload): string {
  return id === undefined ? "" : kind || "subagent";
}

function approachOf(payload: Payload, { event }: HookCall): Approach {
  const { tool_name: name = "tool", tool_input: input, cwd } = payload;
  return {
    action: quickAction(payload, cwd),
    shown: () => describeCall(name, input, cwd).action,
    subagent: subagentOf(payload),
    limitMs: event === PATIENT ? WAIT_MS : OLD_ENTRY_MS,
    deny: (note) => ({ stdout: preToolOutput("deny", note) }),
  };
}

export class ClaudeCodeAdapter implements Adapter {
  readonly #host: AgentHost;
  /** The most recently used last. */
  readonly #conversations = new Map<string, Conversation>();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  hook(call: HookCall): HookReply | undefined | Promise<HookReply | undefined> {
    if (isForeign(call.payload)) return undefined;
    const payload = readPayload(payloadSchema, call.payload);
    const event = payload.hook_event_name;
    if (!Object.hasOwn(EVENTS, event)) return undefined;
    const conversation = this.#conversation(payload, call.environment);
    call.reportsOn(conversation.session);
    conversation.describe(payload, call.environment);
    const waits = event === "PreToolUse" || event === "PermissionRequest";
    if (waits && conversation.interrupts(payload, call.startedAt)) return { stdout: interruptOutput(event) };
    if (event === "PermissionRequest") return this.#ask(call, payload, conversation);
    conversation.report(payload, call.startedAt);
    return event === "PreToolUse" ? this.#gate(call, payload, conversation) : undefined;
  }

  approach(call: HookCall): Approach | undefined {
    if (isForeign(call.payload)) return undefined;
    const payload = readPayload(payloadSchema, call.payload);
    return payload.hook_event_name === "PreToolUse" ? approachOf(payload, call) : undefined;
  }

  stop(): void {
    for (const conversation of this.#conversations.values()) conversation.stop();
  }

  #conversation(payload: Payload, environment: ClaudeEnvironment): Conversation {
    const id = payload.session_id;
    const session = this.#host.session(id, workspaceOf(payload, environment));
    const known = this.#conversations.get(id);
    const conversation = known?.session === session ? known : new Conversation(session);
    if (known !== conversation) known?.stop();
    this.#conversations.delete(id);
    this.#conversations.set(id, conversation);
    const [oldest] = this.#conversations;
    if (oldest && this.#conversations.size > CONVERSATIONS_KEPT) {
      oldest[1].stop();
      this.#conversations.delete(oldest[0]);
    }
    return conversation;
  }

  async #gate(call: HookCall, payload: Payload, conversation: Conversation): Promise<HookReply | undefined> {
    // With no dialog to show, it takes "ask" for a denial and raises no permission request.
    const canAsk = !isHeadless(call.environment) && payload.permission_mode !== "dontAsk";
    const { reply } = await passGate(this.#host, call, conversation.session, {
      ...approachOf(payload, call),
      ask: canAsk ? (reason) => ({ stdout: preToolOutput("ask", reason) }) : undefined,
      promptIsRaced: canAsk,
    });
    return conversation.interrupts(payload, this.#host.now()) ? { stdout: interruptOutput("PreToolUse") } : reply;
  }

  async #ask(call: HookCall, payload: Payload, conversation: Conversation): Promise<HookReply> {
    const { agent_id: subagent, tool_name: toolName } = payload;
    if (!toolName) throw unreadablePayload('has no "tool_name"');
    const environment: ClaudeEnvironment = call.environment;
    const calls = conversation.callsOf(subagent);
    const isSubagent = subagent !== undefined;
    const headless = isHeadless(environment);
    const watch = new RequestWatch({
      process: AgentProcess.find(environment, payload.session_id),
      isSubagent,
      headless,
      callEnded: calls.asked(payload, call.startedAt),
      turnEnded: () => calls.turnEndedAfter(call.startedAt),
      subagentInForeground: () => conversation.callsOf(undefined).awaitsSubagent(),
    });
    const asked = { action: quickAction(payload, payload.cwd), options: [ALLOW] };
    const { cleared, heldBecause, judged } = await atOwnPrompt(this.#host, conversation.session, asked);
    if (cleared) return { stdout: hookOutput(cleared, payload) };
    const mayHidePrompt = isSubagent && !headless;
    const request = await call.ask(conversation.session, {
      mayHidePrompt,
      look: (pending) => watch.look(pending),
      explainExit: () => watch.explainExit(),
      draft() {
        const { action, reason } = describeCall(toolName, payload.tool_input, payload.cwd);
        const options = [...optionsFor(action, payload), ...(mayHidePrompt ? [DESK] : [])];
        return { action, reason, options, heldBecause, judged, subagent: subagentOf(payload), waitMs: WAIT_MS };
      },
    });
    const interrupted = request && !request.status?.answer && conversation.interrupts(payload, this.#host.now());
    return { stdout: interrupted ? interruptOutput("PermissionRequest") : request && hookOutput(request, payload) };
  }
}
