import { appendFileSync, renameSync, statSync } from "node:fs";

const MAX_LOG_BYTES = 1024 * 1024;
const MAX_LINE_LENGTH = 4000;
const PROBLEMS_KEPT = 20;

export interface Problem {
  at: number;
  text: string;
}

/** `bridge.log`, and the one before it in `bridge.log.1`. Commands, answers and secrets are never logged. */
export class Log {
  /** The latest warnings and errors, for `compa doctor`. */
  readonly problems: Problem[] = [];
  /** Hears of every error that no part expected. */
  onError: ((error: unknown) => void) | undefined;
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
  }

  info(text: string): void {
    this.#write("info", text);
  }

  /** Something was refused, and the owner may want to know why. */
  warn(text: string): void {
    this.#remember(text);
    this.#write("warn", text);
  }

  error(text: string, error: unknown): void {
    this.#remember(`${text}: ${String(error)}`);
    this.#write("error", `${text}: ${error instanceof Error ? error.stack : String(error)}`);
    this.onError?.(error);
  }

  #remember(text: string): void {
    this.problems.push({ at: Date.now(), text: text.slice(0, MAX_LINE_LENGTH) });
    if (this.problems.length > PROBLEMS_KEPT) this.problems.shift();
  }

  #write(level: string, text: string): void {
    const line = JSON.stringify({ at: new Date().toISOString(), level, text: text.slice(0, MAX_LINE_LENGTH) });
    try {
      const size = statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0;
      if (size >= MAX_LOG_BYTES) renameSync(this.#file, `${this.#file}.1`);
      appendFileSync(this.#file, `${line}\n`, { mode: 0o600 });
    } catch {
      // A full disk must not stop the answers, and there is nowhere left to report it.
    }
  }
}
