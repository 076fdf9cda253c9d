import type { Home } from "../home.ts";
import { callHook, newAskKey } from "./call.ts";
import { fitPayload } from "./fit-payload.ts";

const TIMEOUT_MS = 10_000;
const RETRY_MS = 1000;
/** Small enough for the bridge to work on one batch while the next fills. */
const BATCH_LENGTH = 256 * 1024;
/** Reports are kept while the bridge is slow or away, up to this much. Then the oldest are dropped. */
const BACKLOG_LENGTH = 32 * 1024 * 1024;
/** Long enough for a restart. With no bridge for longer, reports are dropped as they come. */
const KEEP_MS = 15_000;

/** A bridge that is stuck holds up a tool for these two together. */
const GATE_FLUSH_MS = 1000;
const GATE_CONTACT_MS = 3000;

interface HookFields {
  payload: string;
  batch?: boolean;
  cut?: boolean;
}

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms).unref());

/**
 * The way to the bridge for code that lives as long as its agent: a plugin, a proxy. Each payload reaches that agent's
 * adapter as a hook's would. Nothing here throws, and with no bridge the agent runs as if we were not there.
 */
export class PluginLink {
  readonly #home: Home;
  readonly #agent: string;
  #backlog: string[] = [];
  #backlogLength = 0;
  #sending: Promise<void> | undefined;
  #retry: NodeJS.Timeout | undefined;
  #lostAt: number | undefined;

  constructor(home: Home, agent: string) {
    this.#home = home;
    this.#agent = agent;
  }

  /** Tells of an event. Reports arrive in order, in batches. */
  report(payload: unknown): void {
    const { text } = fitPayload(JSON.stringify(payload));
    this.#backlog.push(text);
    this.#backlogLength += text.length;
    while (this.#backlogLength > BACKLOG_LENGTH) this.#drop(1);
    if (!this.#retry) void this.flush();
  }

  /** Resolves when all reports have been sent, or sending has failed. */
  flush(): Promise<void> {
    this.#sending ??= this.#send();
    return this.#sending;
  }

  /** Makes a call that may wait, after the reports before it. Resolves with the adapter's stdout; "" is no opinion. */
  async call(payload: unknown, signal?: AbortSignal): Promise<string> {
    await this.flush();
    return this.#hook({ payload: JSON.stringify(payload) }, signal).catch(() => "");
  }

  /** The same, for a call that the agent's tool waits for. */
  async gate(payload: unknown, signal: AbortSignal): Promise<string> {
    await Promise.race([this.flush(), pause(GATE_FLUSH_MS)]);
    const { text, cut } = fitPayload(JSON.stringify(payload));
    return this.#hook({ payload: text, cut }, signal, GATE_CONTACT_MS).catch(() => "");
  }

  /** Makes that call again and again, also across bridges, until `signal` aborts. `take` gets each output. */
  async listen(payload: () => unknown, take: (output: string) => unknown, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const output = await this.call(payload(), signal);
      if (output) await Promise.allSettled([(async () => take(output))()]);
      else await pause(RETRY_MS);
    }
  }

  async #hook(fields: HookFields, signal?: AbortSignal, timeoutMs = TIMEOUT_MS): Promise<string> {
    const input = { ...fields, key: newAskKey(), agent: this.#agent, startedAt: Date.now() };
    return (await callHook({ home: this.#home, input, timeoutMs, signal }))?.output ?? "";
  }

  #drop(count: number): string[] {
    const dropped = this.#backlog.splice(0, count);
    for (const text of dropped) this.#backlogLength -= text.length;
    return dropped;
  }

  #nextBatch(): string[] {
    let length = 0;
    const past = this.#backlog.findIndex((text) => {
      length += text.length;
      return length > BATCH_LENGTH;
    });
    return this.#drop(past < 0 ? this.#backlog.length : Math.max(past, 1));
  }

  async #send(): Promise<void> {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    // Events come in bursts, and this lets one share a call.
    await new Promise(setImmediate);
    while (this.#backlog.length > 0 && !this.#retry) {
      const batch = this.#nextBatch();
      try {
        await this.#hook({ payload: `[${batch.join(",")}]`, batch: true });
        this.#lostAt = undefined;
      } catch (error) {
        this.#failed(batch, error);
      }
    }
    this.#sending = undefined;
  }

  #failed(batch: string[], error: unknown): void {
    this.#lostAt ??= Date.now();
    // Only a batch that surely did not arrive is sent again, since streamed text would show twice.
    const neverSent = error instanceof Error && "syscall" in error && error.syscall === "connect";
    if (!neverSent || Date.now() - this.#lostAt > KEEP_MS) return;
    this.#backlog = batch.concat(this.#backlog);
    for (const text of batch) this.#backlogLength += text.length;
    this.#retry = setTimeout(() => this.flush(), RETRY_MS).unref();
  }
}
