import { randomUUID } from "node:crypto";
import type { McpEvent, McpOutcome, McpPayload } from "@compa/bridge/mcp-events";
import { isNoBridge, NO_BRIDGE } from "@compa/client/node/failures";
import { messageOf } from "@compa/local/errors";
import type { Home } from "@compa/local/home";
import { callUntilAnswered, newAskKey } from "@compa/local/socket/call";

const FIRST_CONTACT_MS = 10_000;
const GOODBYE_MS = 1000;
const LOST: McpOutcome = { status: "unanswered", text: "The bridge went away and did not come back in time." };

/** This server's one session at the bridge. Unlike a plugin, it has to say when there is no bridge. */
export class BridgeLink {
  readonly #home: Home;
  readonly #label: () => string | undefined;
  readonly #workspace: string | undefined;
  readonly #session = randomUUID();
  #used = false;

  constructor(home: Home, label: () => string | undefined, workspace?: string) {
    this.#home = home;
    this.#workspace = workspace;
    this.#label = label;
  }

  async tell(said: McpEvent): Promise<void> {
    await this.#call(said, FIRST_CONTACT_MS);
  }

  /** Resolves once the request is stored. From then on it is kept up across restarts, until this process ends. */
  ask(said: McpEvent): Promise<{ outcome: Promise<McpOutcome> }> {
    return new Promise((resolve, reject) => {
      const calling = this.#call(said, FIRST_CONTACT_MS, () => resolve({ outcome }));
      const outcome = calling
        .then((output): McpOutcome => (output ? JSON.parse(output) : LOST))
        .catch((error: Error): McpOutcome => ({ status: "unanswered", text: error.message }));
      calling.then(() => resolve({ outcome }), reject);
    });
  }

  async close(): Promise<void> {
    if (this.#used) await this.#call({ event: "closed" }, GOODBYE_MS).catch(() => {});
  }

  async #call(said: McpEvent, timeoutMs: number, onAccepted?: () => void): Promise<string | undefined> {
    this.#used = true;
    const home = this.#home;
    const payload: McpPayload = {
      session: this.#session,
      workspace: this.#workspace ?? process.cwd(),
      label: this.#label(),
      pid: process.pid,
      said,
    };
    const input = { key: newAskKey(), agent: "mcp", payload: JSON.stringify(payload), startedAt: Date.now() };
    try {
      const call = { home, tokenFile: home.askToken, method: "AskService/Hook", input, timeoutMs };
      return (await callUntilAnswered<{ output?: string }>(call, onAccepted))?.output;
    } catch (error) {
      const why = isNoBridge(error) ? NO_BRIDGE : messageOf(error);
      throw new Error(`The person was not reached, and nothing is approved. Tell them in the chat: ${why}`);
    }
  }
}
