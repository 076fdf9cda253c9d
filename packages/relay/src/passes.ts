import { CLOSE } from "@compa/serve/relay-socket";
import type { BridgeConnection } from "./bridge-connection.ts";
import type { Log } from "./log.ts";
import type { Grant, Verifier } from "./verifier.ts";

const RETRY_AFTER_MS = 10_000;
const RECHECKS_AT_ONCE = 32;

interface Pass {
  holders: Set<BridgeConnection>;
  recheckAt: number;
}

/** The tokens in use. Each is verified again now and then, and its bridges are dropped once it is refused. */
export class Passes {
  readonly #verifier: Verifier;
  readonly #log: Log;
  readonly #byToken = new Map<string, Pass>();
  #rechecking = false;

  constructor(verifier: Verifier, log: Log) {
    this.#verifier = verifier;
    this.#log = log;
  }

  async verify(token: string): Promise<Grant | "refused" | "unknown"> {
    try {
      return (await this.#verifier.verify(token)) ?? "refused";
    } catch (error) {
      this.#log.warn("The verifier failed. New bridges must wait; those connected stay.", error);
      return "unknown";
    }
  }

  add(token: string, grant: Grant, holder: BridgeConnection): void {
    const pass = this.#byToken.get(token) ?? { holders: new Set(), recheckAt: Date.now() + grant.recheckAfterMs };
    pass.holders.add(holder);
    this.#byToken.set(token, pass);
  }

  remove(token: string, holder: BridgeConnection): void {
    const pass = this.#byToken.get(token);
    pass?.holders.delete(holder);
    if (pass?.holders.size === 0) this.#byToken.delete(token);
  }

  async recheck(): Promise<void> {
    if (this.#rechecking) return;
    this.#rechecking = true;
    const now = Date.now();
    const due = [...this.#byToken].filter(([, pass]) => pass.recheckAt <= now).values();
    const work = async (): Promise<void> => {
      for (const [token, pass] of due) {
        const verdict = await this.verify(token);
        if (verdict === "refused") for (const holder of pass.holders) holder.close(CLOSE.tokenRefused);
        else pass.recheckAt = Date.now() + (verdict === "unknown" ? RETRY_AFTER_MS : verdict.recheckAfterMs);
      }
    };
    await Promise.all(Array.from({ length: RECHECKS_AT_ONCE }, work));
    this.#rechecking = false;
  }
}
