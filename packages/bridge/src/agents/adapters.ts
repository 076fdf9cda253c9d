import { Code, ConnectError } from "@connectrpc/connect";
import type { Adapter } from "./adapter.ts";

const LOADERS = new Map<string, () => Promise<Adapter>>([
  ["claude-code", async () => new (await import("./claude-code/adapter.ts")).ClaudeCodeAdapter()],
]);

/** Each agent's adapter, loaded when that agent first calls. */
export class Adapters {
  readonly #loaded = new Map<string, Promise<Adapter>>();

  get(agent: string): Promise<Adapter> {
    const load = LOADERS.get(agent);
    if (!load) {
      throw new ConnectError(`Unknown agent. Name one of: ${[...LOADERS.keys()].join(", ")}.`, Code.InvalidArgument);
    }
    const adapter = this.#loaded.get(agent) ?? load();
    this.#loaded.set(agent, adapter);
    return adapter;
  }
}
