import { once } from "node:events";
import { connect } from "node:net";
import { isAbsolute } from "node:path";
import type { FollowUpCommand, SessionHandle } from "../../sessions/handle.ts";
import type { ClaudeEnvironment } from "./environment.ts";

/** Claude Code acknowledges a message only by starting a turn with it. */
const CONFIRM_MS = 15_000;

interface Address {
  path: string;
  token: string;
}

/** Delivers a session's follow-ups through Claude Code's inbox socket. Its token is kept in memory alone. */
export class Messenger {
  readonly #session: SessionHandle;
  #address: Address | undefined;
  #listening: AbortController | undefined;
  #unconfirmed: { text: string; timer: NodeJS.Timeout } | undefined;

  constructor(session: SessionHandle) {
    this.#session = session;
  }

  /** Takes the address from a hook's environment. Returns whether one is known. */
  learn({ CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: token }: ClaudeEnvironment): boolean {
    if (path && token && isAbsolute(path)) {
      this.#address = { path, token };
      if (!this.#listening) this.#listen();
    }
    return !!this.#listening;
  }

  /** Claude Code has begun a turn with this text. */
  prompted(text: string): void {
    if (this.#unconfirmed && text.includes(this.#unconfirmed.text.trim())) clearTimeout(this.#unconfirmed.timer);
  }

  stop(): void {
    this.#listening?.abort();
    this.#listening = undefined;
    clearTimeout(this.#unconfirmed?.timer);
  }

  #listen(): void {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    const next = async (): Promise<void> => {
      // An interrupt is not for this socket: the next hook carries it.
      const command = await this.#session.next(signal);
      if (command?.kind === "follow-up") await this.#send(command);
      if (!signal.aborted) void next();
    };
    void next();
  }

  async #send({ id, text }: FollowUpCommand): Promise<void> {
    if (!this.#address) return;
    const fail = (reason: string): void => this.#session.followUpFailed(id, `${reason} Type it at the computer.`);
    const timer = setTimeout(() => fail("Claude Code did not take it up."), CONFIRM_MS).unref();
    this.#unconfirmed = { text, timer };
    const lines = [
      { type: "auth", token: this.#address.token },
      { type: "user", message: { role: "user", content: text } },
    ];
    const socket = connect({ path: this.#address.path }).on("error", () => {});
    try {
      await once(socket, "connect");
      socket.end(lines.map((line) => `${JSON.stringify(line)}\n`).join("")).resume();
    } catch {
      this.stop();
      fail("Claude Code cannot be reached.");
    }
  }
}
