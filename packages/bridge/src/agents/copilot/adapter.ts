import { isRunning } from "@compa/local/processes/running";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { readPayload } from "../payload.ts";
import { PluginAdapter } from "../plugins/adapter.ts";
import { pluginMessage } from "../plugins/messages.ts";
import { cardOf } from "./cards.ts";
import type { Answer } from "./extension.ts";
import { type HookPayload, HookWatch, hookPayload } from "./hook-watch.ts";
import { proposedAction, READERS } from "./timeline.ts";

/** An extension finds a new bridge within about a second. Until then, no hook can show that a session has none. */
const RETURN_MS = 2000;

/** The extension supervises a session. Hooks run in every session, and count only where it is absent. */
export class CopilotAdapter implements Adapter {
  readonly #host: AgentHost;
  readonly #reporter: PluginAdapter<Answer>;
  readonly #watches = new Map<string, HookWatch>();
  readonly #extensions = new Map<string, { pid: number; heardAt: number }>();
  readonly #timer: NodeJS.Timeout;
  #early: (() => void)[] | undefined = [];

  constructor(host: AgentHost) {
    this.#host = host;
    this.#reporter = new PluginAdapter(host, { readers: READERS, card: cardOf, proposed: proposedAction });
    this.#timer = setTimeout(() => this.#hearEarlyHooks(), RETURN_MS).unref();
  }

  hook(call: HookCall): Promise<HookReply | undefined> | undefined {
    if (!call.event) {
      const { session, pid, at } = readPayload(pluginMessage, call.payload);
      this.#extensions.set(session, { pid, heardAt: Math.max(at, this.#extensions.get(session)?.heardAt ?? 0) });
      this.#watches.get(session)?.withdraw();
      this.#watches.get(session)?.stop();
      this.#watches.delete(session);
      return this.#reporter.hook(call);
    }
    const payload = hookPayload.safeParse(call.payload).data;
    if (!payload || !call.environment.COPILOT_LOADER_PID) return undefined;
    if (this.#early) this.#early.push(() => this.#hear(call, payload));
    else this.#hear(call, payload);
    return undefined;
  }

  stop(): void {
    clearTimeout(this.#timer);
    for (const watch of this.#watches.values()) watch.stop();
  }

  #hearEarlyHooks(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    try {
      for (const hear of early) hear();
    } catch (error) {
      this.#host.log.error("Could not read Copilot's hooks", error);
    }
  }

  #hear(call: HookCall, payload: HookPayload): void {
    const { event, environment } = call;
    const id = payload.parentAgentId ?? payload.sessionId;
    const extension = this.#extensions.get(id);
    if (extension && (payload.timestamp <= extension.heardAt || isRunning(extension.pid))) return;
    const session = this.#host.session(id, payload.cwd);
    call.reportsOn(session);
    if (extension && event === "sessionEnd") {
      session.gone(payload.timestamp);
      return;
    }
    const watch = this.#watches.get(id) ?? new HookWatch(session, this.#host.log);
    this.#watches.set(id, watch);
    watch.hear(event, payload, environment);
  }
}
