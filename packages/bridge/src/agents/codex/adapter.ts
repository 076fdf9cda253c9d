import { setTimeout as sleep } from "node:timers/promises";
import type { Approach } from "../../guard/approach.ts";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { Dialer } from "./dialer.ts";
import type { HookRoute } from "./hook-route.ts";

/** A daemon that is stuck must not hold up a hook. */
const ATTACH_MS = 1000;

/** Codex's daemon where it serves a session, and hooks elsewhere. Each route is loaded when it is first needed. */
export class CodexAdapter implements Adapter {
  readonly #host: AgentHost;
  readonly #dialer: Dialer;
  #hooks: Promise<HookRoute> | undefined;

  constructor(host: AgentHost) {
    this.#host = host;
    this.#dialer = new Dialer(host, (session) => void this.#hooks?.then((hooks) => hooks.handOver(session)));
  }

  async hook(call: HookCall): Promise<HookReply | undefined> {
    const attaching = Promise.race([this.#dialer.attach(), sleep(ATTACH_MS, undefined, { ref: false })]);
    const [hooks, daemon] = await Promise.all([this.#route(), attaching]);
    return hooks.handle(call, async (session) => (await daemon?.covers(session)) ?? false);
  }

  async approach(call: HookCall): Promise<Approach | undefined> {
    return (await this.#route()).approach(call);
  }

  stop(): void {
    this.#dialer.stop();
  }

  #route(): Promise<HookRoute> {
    this.#hooks ??= import("./hook-route.ts").then(({ HookRoute }) => new HookRoute(this.#host));
    return this.#hooks;
  }
}
