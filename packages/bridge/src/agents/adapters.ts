import type { Home } from "@compa/local/home";
import { MARK_VARIABLE } from "@compa/local/processes/mark";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Log } from "../log.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { Adapter, AgentHost, HookCall, HookReply } from "./adapter.ts";
import type { Agent } from "./agent.ts";
import { AGENTS } from "./agents.ts";

/** How often we look whether an agent that we dial has been connected meanwhile. */
const DIAL_CHECK_MS = 1000;

interface Parts {
  home: Home;
  log: Log;
  sessions: Sessions;
  now(): number;
  isAway(): boolean;
  guardsCritical(): boolean;
}

/** Each agent's adapter, loaded when it is first needed. */
export class Adapters {
  readonly #parts: Parts;
  readonly #loaded = new Map<Agent, Promise<Adapter>>();
  readonly #running: Adapter[] = [];
  readonly #reported = new Set<string>();
  readonly #timer = setInterval(() => this.#startDialling(), DIAL_CHECK_MS).unref();
  #stopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    setTimeout(() => this.#startDialling(), 50).unref();
  }

  get(name: string): Promise<Adapter> {
    const agent = AGENTS.find((known) => known.name === name);
    if (!agent?.adapter) {
      const names = AGENTS.filter(({ adapter }) => adapter).map((known) => known.name);
      throw new ConnectError(`Unknown agent. Name one of: ${names.join(", ")}.`, Code.InvalidArgument);
    }
    const loading = this.#loaded.get(agent) ?? agent.adapter(this.#hostFor(agent)).then((made) => this.#keep(made));
    this.#loaded.set(agent, loading);
    return loading;
  }

  async hook(agent: string, call: HookCall): Promise<HookReply | undefined> {
    const [adapter, mark] = [await this.get(agent), call.environment[MARK_VARIABLE]];
    if (!mark) return adapter.hook(call);
    const { gateDriven } = await import("../guard/driven-gate.ts");
    return gateDriven(this.#parts, { agent, adapter, mark }, call);
  }

  /** The ids of the sessions that adapters have asked for since the last call. */
  takeReported(): string[] {
    const ids = [...this.#reported];
    this.#reported.clear();
    return ids;
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#timer);
    for (const adapter of this.#running) adapter.stop?.();
  }

  #keep(adapter: Adapter): Adapter {
    if (this.#stopped) adapter.stop?.();
    else this.#running.push(adapter);
    return adapter;
  }

  #startDialling(): void {
    for (const agent of AGENTS) {
      if (this.#stopped || this.#loaded.has(agent) || !agent.startsWithBridge?.(this.#parts.home)) continue;
      this.get(agent.name).catch((error) => this.#parts.log.error(`Could not attach to ${agent.label}`, error));
    }
  }

  #hostFor(agent: Agent): AgentHost {
    const { sessions, ...rest } = this.#parts;
    return {
      ...rest,
      session: (id, workspace) => {
        const session = sessions.attach(agent, id, workspace);
        this.#reported.add(session.record.id);
        return session;
      },
      liveSessions: () =>
        sessions.all().filter(({ record }) => record.agent === agent.name && record.phase !== "gone" && !record.driven),
    };
  }
}
