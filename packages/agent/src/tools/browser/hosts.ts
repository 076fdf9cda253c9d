// Which hosts beyond localhost the browser may reach, and the requests that wait to know. It outlives a Chrome.
import { EventEmitter } from "node:events";
import { hostOf, isLocal } from "./address.ts";

const MAX_QUESTIONS = 50;

export interface Question {
  host: string;
  /** The first address that was wanted there. */
  url: string;
}

/** Emits `verdict` with a host and whether it is allowed. */
export class Hosts extends EventEmitter<{ verdict: [host: string, allowed: boolean] }> {
  readonly #verdicts = new Map<string, boolean>();
  readonly #open = new Map<string, Question & { verdict: Promise<boolean>; settle(allowed: boolean): void }>();

  /** Undefined until a person has decided. */
  verdictOn(host: string): boolean | undefined {
    return isLocal(host) || this.#verdicts.get(host);
  }

  isInQuestion(host: string): boolean {
    return this.#open.has(host);
  }

  get nextQuestion(): Question | undefined {
    return this.#open.values().next().value;
  }

  /** A page wants this address. Unless its host is decided, that is a question for the running call or the next. */
  admit(url: string): Promise<boolean> {
    const host = /^(?:http|ws)s?:/.test(url) && URL.canParse(url) && hostOf(new URL(url));
    if (!host) return Promise.resolve(false);
    const known = this.verdictOn(host) ?? this.#open.get(host)?.verdict;
    if (known !== undefined || this.#open.size >= MAX_QUESTIONS) return Promise.resolve(known ?? false);
    let settle = (_allowed: boolean) => {};
    const verdict = new Promise<boolean>((resolve) => {
      settle = resolve;
    });
    this.#open.set(host, { host, url, verdict, settle });
    return verdict;
  }

  decide(host: string, allowed: boolean): void {
    this.#verdicts.set(host, allowed);
    this.#close(host, allowed);
  }

  /** Refuses all that waits. Nobody was asked, so the same hosts may be asked about later. */
  dropQuestions(): string[] {
    const hosts = [...this.#open.keys()];
    for (const host of hosts) this.#close(host, false);
    return hosts;
  }

  #close(host: string, allowed: boolean): void {
    this.#open.get(host)?.settle(allowed);
    this.#open.delete(host);
    this.emit("verdict", host, allowed);
  }
}
