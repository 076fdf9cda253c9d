import { setTimeout as delay } from "node:timers/promises";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { RelayTokensSchema } from "@compa/proto/relay";
import type { Bus } from "./bus.ts";
import type { Log } from "./log.ts";
import type { Tokens } from "./tokens.ts";
import type { Grant, Verifier } from "./verifier.ts";

const NEWS = "tokens.news";
const HELLO = "tokens.hello";
const SCAN_MS = 400;
const FILES_PER_MESSAGE = 500;

/** Keeps every relay's folder of tokens whole, so that a token outlives the relay on which it was made. */
export class SharedTokens implements Verifier {
  readonly #tokens: Tokens;
  readonly #bus: Bus;
  readonly #log: Log;
  readonly #told = new Set<string>();

  constructor(tokens: Tokens, bus: Bus, log: Log, stopped: AbortSignal) {
    this.#tokens = tokens;
    this.#bus = bus;
    this.#log = log;
    bus.listen(NEWS, (bytes) => this.#guard(() => tokens.merge(fromBinary(RelayTokensSchema, bytes))));
    bus.listen(HELLO, () => this.#told.clear());
    const greet = (): void => {
      this.#told.clear();
      bus.tell(HELLO);
    };
    bus.on("up", greet);
    greet();
    const scan = setInterval(() => this.#guard(() => this.#tellNews()), SCAN_MS);
    stopped.addEventListener("abort", () => clearInterval(scan));
  }

  async verify(token: string): Promise<Grant | undefined> {
    const grant = await this.#tokens.verify(token);
    if (grant) return grant;
    // It may have been made on another relay a moment ago, or this one may have only just joined.
    await delay(2 * SCAN_MS);
    return this.#tokens.verify(token);
  }

  #tellNews(): void {
    // Revocations first, so that a revoked token is not good for a moment on a relay that knew of neither.
    const isRevocation = (name: string): number => Number(name.endsWith(".revoked"));
    const news = this.#tokens.files().filter((name) => !this.#told.has(name));
    news.sort((a, b) => isRevocation(b) - isRevocation(a));
    while (news.length > 0) {
      const files = news.splice(0, FILES_PER_MESSAGE);
      this.#bus.tell(NEWS, toBinary(RelayTokensSchema, this.#tokens.read(files)));
      for (const name of files) this.#told.add(name);
    }
  }

  #guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#log.warn("Could not share tokens. Check that COMPA_HOME can be read and written.", error);
    }
  }
}
