const REPEAT_AFTER_MS = 60_000;

/** What the operator should know. It never names a bridge, a client or a token, and traffic leaves no line. */
export class Log {
  readonly #write: (line: string) => void;
  readonly #warnedAt = new Map<string, number>();

  constructor(write: (line: string) => void) {
    this.#write = write;
  }

  info(text: string): void {
    this.#write(`${new Date().toISOString()} ${text}`);
  }

  /** `text` is fixed, and is written once a minute at most, so that no client can fill the log. */
  warn(text: string, cause?: unknown): void {
    if (Date.now() - (this.#warnedAt.get(text) ?? 0) < REPEAT_AFTER_MS) return;
    this.#warnedAt.set(text, Date.now());
    this.info(cause instanceof Error ? `${text} (${cause.message})` : text);
  }
}
