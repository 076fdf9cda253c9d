import type { Origin, SessionHandle } from "../../sessions/handle.ts";

const MESSAGES_KEPT = 10;
/** The hook for a turn's last line may start just after the hook for its end. */
const STRAGGLER_MS = 2000;
/** On a busy computer, the hook for a quick reply may start before the one for its prompt. */
const EARLY_MS = 1000;

interface Message {
  /** The lines that have arrived, which is in any order. */
  parts: Map<number, string>;
  text: string;
  whole: boolean;
  origin: Origin;
}

/** Puts a session's replies together from `MessageDisplay` hooks, and completes the last one from `Stop`. */
export class Messages {
  readonly #session: SessionHandle;
  readonly #messages = new Map<string, Message>();
  #turnBeganAt = 0;
  #turnEndedAt = 0;
  #lastWords: { text: string; at: number } | undefined;

  constructor(session: SessionHandle) {
    this.#session = session;
  }

  turnBegan(at: number): void {
    this.#turnBeganAt = at;
  }

  part(id: string, index: number, delta: string, origin: Origin & { at: number }): void {
    const known = this.#messages.get(id);
    const last = this.#lastWords;
    const shownAlready = !known && last && origin.at < last.at + STRAGGLER_MS && last.text.includes(delta.trim());
    if (known?.whole || (shownAlready && (this.#turnBeganAt < last.at || origin.at < this.#turnBeganAt))) return;
    const message = known ?? { parts: new Map(), text: "", whole: false, origin };
    message.parts.set(index, delta);
    message.text = [...message.parts]
      .sort(([one], [other]) => one - other)
      .map(([, part]) => part)
      .join("");
    this.#messages.set(id, message);
    const [oldest] = this.#messages.keys();
    if (oldest && this.#messages.size > MESSAGES_KEPT) this.#messages.delete(oldest);
    this.#session.reply(id, message.text, origin);
  }

  /** With `--print` there are no lines at all, and otherwise some may be yet to come. */
  turnEnded(text: string, at: number): void {
    const since = Math.min(this.#turnBeganAt, Math.max(this.#turnBeganAt - EARLY_MS, this.#turnEndedAt));
    this.#turnEndedAt = at;
    const isThisTurns = ({ origin }: Message): boolean => !origin.subagent && (origin.at ?? 0) >= since;
    const [id, message] =
      [...this.#messages].findLast(
        ([, one]) =>
          !one.whole && isThisTurns(one) && [...one.parts.values()].every((part) => text.includes(part.trim())),
      ) ?? [];
    if (message) message.whole = true;
    this.#lastWords = message ? undefined : { text, at };
    this.#session.reply(id ?? `last-words:${at}`, text, { at });
  }
}
