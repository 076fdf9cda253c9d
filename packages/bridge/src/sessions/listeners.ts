import type { Command } from "./handle.ts";

/** How long a listener may be between two calls, or on its way back after a restart. */
const RETURN_MS = 5000;

/** The calls that wait for a session's next command. */
export class Listeners {
  readonly #now: () => number;
  readonly #onChange: () => void;
  readonly #waiting: ((command: Command | undefined) => void)[] = [];
  #expectedUntil: number | undefined;

  constructor(now: () => number, onChange: () => void) {
    this.#now = now;
    this.#onChange = onChange;
    this.#expectedUntil = now() + RETURN_MS;
  }

  get present(): boolean {
    return this.#waiting.length > 0;
  }

  get expected(): boolean {
    return this.#expectedUntil !== undefined;
  }

  wait(signal: AbortSignal): Promise<Command | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const leave = (): void => end(undefined);
      const end = (command: Command | undefined): void => {
        signal.removeEventListener("abort", leave);
        this.#waiting.splice(this.#waiting.indexOf(end), 1);
        this.#expectedUntil = this.#now() + RETURN_MS;
        resolve(command);
        this.#onChange();
      };
      signal.addEventListener("abort", leave);
      this.#waiting.push(end);
      this.#onChange();
    });
  }

  /** The newest is the likeliest to be alive. */
  give(command: Command): void {
    this.#waiting.at(-1)?.(command);
  }

  review(): void {
    if (this.#expectedUntil === undefined || this.#now() < this.#expectedUntil) return;
    this.#expectedUntil = undefined;
    this.#onChange();
  }
}
