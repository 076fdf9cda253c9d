// One Chrome, from its start until it is lost, and the watch that is kept over each call to it.
import { setTimeout as sleep } from "node:timers/promises";
import { type Running, type Site, ToolError } from "../tool.ts";
import { hostShowing } from "./cards.ts";
import { type Chrome, startChrome } from "./chrome.ts";
import type { Hosts } from "./hosts.ts";
import type { SocksProxy } from "./proxy.ts";
import { Tabs } from "./tabs.ts";

const TICK_MS = 25;
const SETTLE_MS = 5000;
/** A page may name any number of hosts, and each is a card. */
const QUESTIONS_PER_CALL = 10;

/** With no `permit`, questions are left for a later call. */
export type Caller = Pick<Running, "signal"> & Partial<Pick<Running, "permit">>;

export class Visit {
  readonly tabs: Tabs;
  /** Why this Chrome can no longer be used. */
  lost: string | undefined;
  readonly #chrome: Chrome;
  #closing: Promise<void> | undefined;
  /** When the call began or the person last answered. Undefined while they are being asked. */
  #waitingSince: number | undefined;

  constructor(
    program: string,
    site: Site,
    private readonly hosts: Hosts,
    private readonly proxy: SocksProxy,
  ) {
    const onLost = (why: string) => void this.end(why);
    this.#chrome = startChrome(program, site, proxy.port, onLost);
    this.tabs = new Tabs(this.#chrome.connection, hosts, onLost);
  }

  end(why: string): Promise<void> {
    if (this.#closing) return this.#closing;
    this.lost = why;
    this.proxy.close();
    this.hosts.dropQuestions();
    this.#closing = this.#chrome.close();
    return this.#closing;
  }

  /**
   * Waits for the work, and meanwhile asks about the hosts that the page wants. Time spent asking does not count.
   * Work that is cancelled or takes too long ends Chrome, so that none of it can happen later.
   */
  async watch<Result>(work: Promise<Result>, { signal, permit }: Caller, patienceMs: number): Promise<Result> {
    let isDone = false;
    const done = Promise.allSettled([work]).then(() => (isDone = true));
    let asked = 0;
    this.#waitingSince = performance.now();
    while (!isDone && !this.lost) {
      const question = this.hosts.nextQuestion;
      if (signal.aborted) void this.end("A call was cancelled.");
      else if (permit && question && asked++ < QUESTIONS_PER_CALL) {
        this.#waitingSince = undefined;
        const allowed = await permit(hostShowing(question)).catch(() => false);
        if (!signal.aborted) this.hosts.decide(question.host, allowed);
        this.#waitingSince = performance.now();
      } else if (permit && question) {
        this.tabs.notes.add(`Too many hosts to ask about at once. Refused: ${this.hosts.dropQuestions().join(", ")}`);
      } else if (this.#waited() > patienceMs) {
        void this.end(`No answer came for ${patienceMs / 1000} s: a script may be in a loop, or a server not reply.`);
      } else await Promise.race([done, sleep(TICK_MS)]);
    }
    // Chrome's pipe closes a moment before its exit says why.
    if (this.#chrome.connection._closed) await Promise.race([this.#chrome.exited, sleep(TICK_MS * 40)]);
    if (this.#chrome.connection._closed) void this.end("Chrome ended.");
    if (!this.lost) return work;
    signal.throwIfAborted();
    throw new ToolError(`${this.lost}\nThe browser was closed. browser_open starts a new one.`);
  }

  /** Until the page has loaded, its requests have ended and no question is open. A page that is never quiet is no fault. */
  async settle(): Promise<void> {
    const began = performance.now();
    const isOver = () => Math.min(this.#waited(), performance.now() - began) > SETTLE_MS;
    while (!this.lost && (this.hosts.nextQuestion || !this.tabs.isQuietSince(began))) {
      if (isOver()) return this.tabs.notes.add("The page is still loading. Take another snapshot to see more.");
      await sleep(TICK_MS);
    }
  }

  #waited(): number {
    return this.#waitingSince === undefined ? 0 : performance.now() - this.#waitingSince;
  }
}
