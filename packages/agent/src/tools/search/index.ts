import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { versionOf } from "@compa/local/files/content";
import { type Site, ToolError } from "../tool.ts";
import { Refresher } from "./refresher.ts";
import { Store } from "./store.ts";

/** In the file's name, so that two releases never share one. Raise it when the schema or the outlines change. */
const FORMAT = 1;
const PATIENCE_MS = 3000;
const RETRY_MS = 200;
const MAX_RETRIES = 50;

export interface Answer<T> {
  value: T;
  /** Why it may be incomplete. */
  notes: string[];
}

function isBusy(error: unknown): boolean {
  return error instanceof Error && /is locked|is busy/.test(error.message);
}

/** SQLite's complaint, or a row that is no longer JSON. */
function isDamage(error: unknown): boolean {
  if (error instanceof SyntaxError) return true;
  return (
    error instanceof Error &&
    !isBusy(error) &&
    /sqlite|database|fts5|vtable|no such (table|column)/i.test(`${Object(error).code} ${error.message}`)
  );
}

/** A workspace's index, for one session. It is only a cache. */
export class Index {
  readonly #site: Site;
  readonly #file: string;
  readonly #closing = new AbortController();
  #open: { store: Store; refresher: Refresher } | undefined;
  /** The last refresh in line. It never rejects. */
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #isDamaged = false;

  constructor(site: Site) {
    this.#site = site;
    const name = Buffer.from(versionOf(Buffer.from(site.workspace)), "base64url").toString("hex", 0, 12);
    this.#file = join(site.store, "index", `${name}-${FORMAT}.db`);
  }

  /** Asks the index once it is current, or once that has taken too long. */
  async ask<T>(question: (store: Store) => T, signal: AbortSignal, patienceMs = PATIENCE_MS): Promise<Answer<T>> {
    for (let isSecondTry = false; ; isSecondTry = true) {
      try {
        return await this.#answer(question, signal, patienceMs);
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof ToolError || !(error instanceof Error)) throw error;
        this.#isDamaged ||= isDamage(error);
        if (isSecondTry || !this.#isDamaged)
          throw new ToolError(`The index cannot be used (${error.message}). Use grep.`);
      }
    }
  }

  async #answer<T>(question: (store: Store) => T, signal: AbortSignal, patienceMs: number): Promise<Answer<T>> {
    signal.throwIfAborted();
    const waiting = new AbortController();
    const stop = (): void => waiting.abort();
    signal.addEventListener("abort", stop);
    const isCurrent = await Promise.race([
      this.#refresh().then(() => true),
      sleep(patienceMs, false, { signal: waiting.signal }),
    ]).finally(() => {
      signal.removeEventListener("abort", stop);
      stop();
    });
    if (!this.#open) throw new ToolError("The index is still being built. Use grep, or try again later.");
    const { store, refresher } = this.#open;
    const notes = [
      ...(isCurrent ? [] : [`[The index is still being built, and has ${refresher.indexed} files. grep sees all.]`]),
      ...(refresher.isCut ? ["[The workspace has more files than the index takes. grep sees all.]"] : []),
    ];
    return { value: question(store), notes };
  }

  /** One that is under way may have passed a file that has changed since, so another follows it. */
  #refresh(): Promise<void> {
    this.#next ??= this.#last.then(() => {
      this.#next = undefined;
      return this.#persist();
    });
    this.#last = this.#next.catch(() => {});
    return this.#next;
  }

  async #persist(): Promise<void> {
    const { signal } = this.#closing;
    for (let retries = 0; ; retries++) {
      signal.throwIfAborted();
      try {
        if (this.#isDamaged) this.#discard();
        if (!this.#open) {
          const store = await Store.open(this.#file);
          this.#open = { store, refresher: new Refresher(this.#site, store, signal) };
        }
        return await this.#open.refresher.refresh();
      } catch (error) {
        if (!isBusy(error) || retries === MAX_RETRIES) throw error;
        // Another session is writing, most likely the same files.
        await sleep(RETRY_MS, undefined, { signal });
      }
    }
  }

  #shut(): void {
    this.#open?.store.close();
    this.#open = undefined;
  }

  #discard(): void {
    this.#isDamaged = false;
    this.#shut();
    Store.remove(this.#file);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#last;
    this.#shut();
  }
}
