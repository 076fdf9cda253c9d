import { shortHash } from "@compa/local/text/short-hash";
import { Progress } from "@compa/proto/session";
import { passGate } from "../../guard/gate.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import type { Agent } from "../agent.ts";
import type { Dialect, Happening, ToolUse } from "./dialect.ts";
import { HOLD_MS } from "./timeouts.ts";
import { describeUse, needsNoApproval } from "./tools.ts";

const STOP = "The user asked from their phone to stop. Use no more tools, and end your turn now.";
const RUNNING_KEPT = 500;

type Reply = HookReply | undefined;

function fingerprint(session: SessionHandle, { name, server, input }: ToolUse): string {
  return shortHash(JSON.stringify([session.nativeId, server, name, input]), 16);
}

class EditorAdapter implements Adapter {
  readonly #host: AgentHost;
  readonly #label: string;
  readonly #dialect: Dialect;
  /** The ids that we gave to calls that have none, by fingerprint, until they end. */
  readonly #running = new Map<string, string>();

  constructor(host: AgentHost, label: string, dialect: Dialect) {
    this.#host = host;
    this.#label = label;
    this.#dialect = dialect;
  }

  hook(call: HookCall): Reply | Promise<Reply> {
    const event = this.#dialect.read(call);
    if (!event?.happening) return undefined;
    const session = this.#host.session(event.session, event.workspace);
    call.reportsOn(session);
    const { allow, followUp } = this.#dialect;
    const atDesk = `${this.#label} asks at the desk. Turn on Away to get its actions here first.`;
    const denyOnly = `${this.#label} can be denied from here, but only the desk can answer its own prompts.`;
    session.describe({
      watchOnlyAtDesk: atDesk,
      watchOnly: allow ? "" : denyOnly,
      followUps: followUp ? "held-turn-end" : "none",
      interruptible: true,
    });
    return this.#handle(session, event.happening, call);
  }

  #handle(session: SessionHandle, happening: Happening, call: HookCall): Reply | Promise<Reply> {
    const at = call.startedAt;
    switch (happening.kind) {
      case "gate":
        return this.#gate(session, happening.use, call);
      case "turn-end":
        return this.#endTurn(session, happening, call);
      case "step-end":
        if (!session.stopping) return undefined;
        session.turnEnded({ outcome: "interrupted", at });
        return this.#dialect.stopAfterStep;
      case "step-start":
        session.turnStarted(at);
        break;
      case "prompt":
        // A turn that was stopped at the desk may have ended with no hook, and its interrupt must not hit the next.
        if (session.stopping) session.turnEnded({ outcome: "interrupted", at });
        session.prompt(`prompt:${at}`, happening.text, { at });
        break;
      case "reply":
        session.reply(`reply:${at}`, happening.text, { at });
        break;
      case "tool-end":
        this.#endTool(session, happening, at);
        break;
      case "session-end":
        session.gone(at);
        break;
    }
    return undefined;
  }

  #startedId(session: SessionHandle, use: ToolUse, at: number): string {
    const key = use.id ?? fingerprint(session, use);
    const id = use.id ?? `${key}:${at}`;
    this.#running.set(`${session.nativeId} ${key}`, id);
    const [oldest] = this.#running.keys();
    if (oldest && this.#running.size > RUNNING_KEPT) this.#running.delete(oldest);
    return id;
  }

  #endTool(session: SessionHandle, { use, output, failed }: Happening & { kind: "tool-end" }, at: number): void {
    const key = use.id ?? fingerprint(session, use);
    const started = this.#running.get(`${session.nativeId} ${key}`);
    this.#running.delete(`${session.nativeId} ${key}`);
    // An edit described now would be compared with the file that it has already changed.
    const action = started ? undefined : describeUse(this.#dialect.tools, use, session.workspace).action;
    const progress = failed ? Progress.FAILED : Progress.DONE;
    session.tool(started ?? use.id ?? `${key}:${at}`, { action, progress, output, at });
  }

  async #gate(session: SessionHandle, use: ToolUse, call: HookCall): Promise<Reply> {
    const { tools, allow, ask, deny, stopAtGate } = this.#dialect;
    const at = call.startedAt;
    const id = this.#startedId(session, use, at);
    const described = describeUse(tools, use, session.workspace);
    session.tool(id, { action: described.action, progress: Progress.RUNNING, at });
    const heldWhileAway = needsNoApproval(tools, use) ? undefined : this.#label;
    const approach = { ...described, limitMs: HOLD_MS, allow, ask, deny, heldWhileAway };
    const { reply, refused } = session.stopping ? {} : await passGate(this.#host, call, session, approach);
    if (refused || session.stopping) session.tool(id, { progress: Progress.FAILED, at });
    if (!session.stopping) return reply;
    if (!stopAtGate) return deny(STOP);
    session.turnEnded({ outcome: "interrupted" });
    return stopAtGate(STOP);
  }

  async #endTurn(session: SessionHandle, end: Happening & { kind: "turn-end" }, call: HookCall): Promise<Reply> {
    const at = call.startedAt;
    const outcome = session.stopping ? "interrupted" : end.outcome;
    // An editor takes no follow-up after a failure or a stop at the desk.
    const followUp = end.outcome === "done" ? this.#dialect.followUp : undefined;
    if (end.words && end.outcome === "done") session.reply(`reply:${at}`, end.words, { at });
    const queued = followUp && session.takeFollowUp();
    if (queued) return followUp(queued.text);
    session.turnEnded({ outcome, words: end.words, at });
    const command = followUp && (await call.listen(session, { whileAway: true, waitMs: HOLD_MS }));
    return command?.kind === "follow-up" ? followUp?.(command.text) : undefined;
  }
}

export function editorAdapter(dialect: Dialect): (host: AgentHost, agent: Agent) => Adapter {
  return (host, { label }) => new EditorAdapter(host, label, dialect);
}
