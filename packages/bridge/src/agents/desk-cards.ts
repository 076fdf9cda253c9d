import { type Action, State } from "@compa/proto/request";
import { ANSWERED_AT_DESK } from "../inbox/request.ts";
import type { SessionHandle } from "../sessions/handle.ts";

interface Shown {
  action: Action;
  reason?: string;
  subagent?: string;
}

/** One session's "waiting at the desk" cards. Each outlives the hook that told of it, until evidence closes it. */
export class DeskCards {
  readonly #session: SessionHandle;
  readonly #open = new Map<string, { call: string; at: number; withdrawing: AbortController }>();

  constructor(session: SessionHandle) {
    this.#session = session;
  }

  get any(): boolean {
    return this.#open.size > 0;
  }

  /** `call` names the tool call that the agent's own prompt is about, and `at` is when that opened. */
  open(call: string, at: number, shown: Shown): void {
    const key = `desk:${call}:${at}`;
    const withdrawing = new AbortController();
    const { signal } = withdrawing;
    const explainExit = () => ({ state: State.WITHDRAWN as const, reason: String(signal.reason) });
    const asking = this.#session.ask({ key, signal, explainExit, draft: () => ({ ...shown, options: [] }) });
    this.#open.set(key, { call, at, withdrawing });
    void asking.then(() => this.#open.delete(key));
  }

  /** Closes the cards that opened by `at`: one call's, or all. */
  close(at: number, call?: string, reason = ANSWERED_AT_DESK.reason): void {
    for (const [key, card] of this.#open) {
      if (card.at > at || (call !== undefined && card.call !== call)) continue;
      this.#open.delete(key);
      card.withdrawing.abort(reason);
    }
  }
}
