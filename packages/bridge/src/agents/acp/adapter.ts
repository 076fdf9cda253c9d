import { randomUUID } from "node:crypto";
import { State } from "@compa/proto/request";
import type { Card } from "../../acp/card.ts";
import { elicitationCard } from "../../acp/elicitation.ts";
import { permissionCard } from "../../acp/permission.ts";
import { AcpTimeline } from "../../acp/updates.ts";
import { atOwnPrompt, clearDesk } from "../../guard/own-prompt.ts";
import type { Closing } from "../../inbox/request.ts";
import { ANSWERED_AT_DESK } from "../../inbox/request.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { readPayload } from "../payload.ts";
import { type AskEnd, type AskOutput, type ListenOutput, type ProxyPayload, proxyPayload } from "./events.ts";

type Event<Name> = Extract<ProxyPayload, { event: Name }>;

const STOPPED_WAITING = "The agent stopped waiting.";

/** What is known of one session while its proxy runs. */
class Proxied {
  readonly timeline = new AcpTimeline();
  /** By the proxy's key: the requests that the phone has answered, until the proxy says who won. */
  readonly answered = new Map<string, string>();
  /** By the proxy's key: how this turn's other races ended, which can be known before their call arrives. */
  readonly lost = new Map<string, Closing>();
  pid: number | undefined;
}

const printing = (output: AskOutput | ListenOutput): HookReply => ({ stdout: JSON.stringify(output) });

/** The bridge's end of `compa acp`. */
export class AcpAdapter implements Adapter {
  readonly #host: AgentHost;
  readonly #name = randomUUID();
  readonly #sessions = new Map<string, Proxied>();

  constructor(host: AgentHost) {
    this.#host = host;
  }

  hook(call: HookCall): HookReply | undefined | Promise<HookReply | undefined> {
    const event = readPayload(proxyPayload, call.payload);
    if (event.event === "listen") return this.#listen(call, event);
    const session = this.#host.session(event.session, event.workspace);
    call.reportsOn(session);
    const proxied = this.#sessions.get(event.session) ?? new Proxied();
    this.#sessions.set(event.session, proxied);
    switch (event.event) {
      case "ask":
        return this.#ask(call, session, proxied, event);
      case "clear": {
        const { action } = this.#permissionCard(session, proxied, event).draft();
        return clearDesk(this.#host, call, session, { action, ifLost: printing({}) }).then(() => undefined);
      }
      case "update":
        proxied.timeline.updated(session, event.update, { subagent: event.subagent, outsideTurn: event.outsideTurn });
        break;
      case "state":
        this.#describe(session, proxied, event);
        break;
      case "prompt":
        proxied.lost.clear();
        proxied.timeline.prompted(session, event.id, event.prompt);
        break;
      case "turn-ended":
        proxied.timeline.turnEnded(session, event.stopReason, event.error);
        break;
      case "ask-ended":
        this.#askEnded(session, proxied, event.key, event.by);
        break;
      case "closed":
        this.#closed(session, proxied, event);
    }
    return undefined;
  }

  async #listen(call: HookCall, { session, workspace, known }: Event<"listen">): Promise<HookReply | undefined> {
    if (known !== this.#name) return printing({ kind: "hello", adapter: this.#name });
    const command = await call.listen(this.#host.session(session, workspace));
    return command && printing(command);
  }

  #describe(session: SessionHandle, proxied: Proxied, { label, pid, busy, opening, settings }: Event<"state">): void {
    this.#forgetGone(session);
    proxied.pid = pid;
    session.describe({ agentLabel: label, pid, open: true, attended: true, followUps: "wakes", interruptible: true });
    proxied.timeline.opened(session, opening);
    for (const update of settings) proxied.timeline.updated(session, update);
    // The start or the end of the turn may have come while there was no bridge.
    if (busy) session.turnStarted();
    else session.turnEnded({ outcome: "done" });
  }

  #permissionCard(session: SessionHandle, { timeline }: Proxied, { params, subagent }: Event<"ask" | "clear">): Card {
    const origin = { subagent, outsideTurn: true };
    return permissionCard(params, session.workspace, (asked) => timeline.toolCalled(session, asked, origin));
  }

  async #ask(call: HookCall, session: SessionHandle, proxied: Proxied, event: Event<"ask">): Promise<HookReply> {
    const { key, method, params, subagent } = event;
    if (proxied.lost.has(key)) return printing({});
    const card =
      method === "elicitation/create" ? elicitationCard(params) : this.#permissionCard(session, proxied, event);
    const draft = card.draft();
    const { heldBecause, judged } = await atOwnPrompt(this.#host, session, draft);
    const request = await call.ask(session, {
      draft: () => ({ ...draft, subagent, heldBecause, judged }),
      confirmsDelivery: true,
      look() {
        const closing = proxied.lost.get(key);
        return closing ? { kind: "over", closing } : { kind: "waiting" };
      },
      explainExit: () => proxied.lost.get(key) ?? { state: State.WITHDRAWN, reason: STOPPED_WAITING },
    });
    if (!request?.status?.answer) return printing({});
    proxied.answered.set(key, request.id);
    return printing(card.reply(request));
  }

  #askEnded(session: SessionHandle, proxied: Proxied, key: string, by: AskEnd): void {
    const reason = by === "editor" ? ANSWERED_AT_DESK.reason : STOPPED_WAITING;
    const requestId = proxied.answered.get(key);
    proxied.answered.delete(key);
    if (requestId) session.delivered(requestId, by === "phone" ? undefined : reason);
    else proxied.lost.set(key, { state: State.WITHDRAWN, reason });
  }

  #closed(session: SessionHandle, proxied: Proxied, { pid, unsent }: Event<"closed">): void {
    for (const id of unsent) session.followUpFailed(id, "The session was closed first.");
    // An editor may open the session in a new proxy before it ends the old one.
    if (pid !== (proxied.pid ?? pid)) return;
    session.gone();
    this.#sessions.delete(session.nativeId);
  }

  /** A proxy that is killed never says that its sessions have closed. */
  #forgetGone(current: SessionHandle): void {
    const live = new Set([current, ...this.#host.liveSessions()].map(({ nativeId }) => nativeId));
    for (const id of this.#sessions.keys()) if (!live.has(id)) this.#sessions.delete(id);
  }
}
