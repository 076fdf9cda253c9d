import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { Dialer } from "./dialer.ts";
import type { HookRoute } from "./hook-route.ts";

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
    this.#hooks ??= import("./hook-route.ts").then(({ HookRoute }) => new HookRoute(this.#host));
    const [hooks, daemon] = await Promise.all([this.#hooks, this.#dialer.attach()]);
    return hooks.handle(call, async (session) => (await daemon?.covers(session)) ?? false);
  }

  stop(): void {
    this.#dialer.stop();
  }
}
