import { existsSync } from "node:fs";
import type { Home } from "@compa/local/home";
import { isReadOnly, openReader } from "./journal/database.ts";
import { cannotUse, isDamage } from "./journal/faults.ts";
import { takeLock } from "./lock.ts";
import { Log } from "./log.ts";

export interface Bridge {
  port: number;
  log: Log;
  stop(): Promise<void>;
}

/** What outlasts the parts, which are built again on a new database if theirs is damaged. */
export interface Life {
  log: Log;
  /** Registers how a part is undone. The last one registered goes first. */
  onStop(undo: () => unknown): void;
  stop(): Promise<void>;
}

/** Holds the lock and keeps the parts that `assemble` builds, until `stop`. Undefined if another bridge has the lock. */
export async function live(
  { home, port: wanted, onFailed }: { home: Home; port?: number; onFailed?: () => void },
  assemble: (life: Life, port: number | undefined) => Promise<number>,
): Promise<Bridge | undefined> {
  const lock = await takeLock(home);
  if (!lock) return undefined;
  const log = new Log(home.log);
  const undos: (() => unknown)[] = [() => lock.close()];
  const undoFrom = (first: number): Promise<unknown> => {
    const undoing = undos.splice(first).reverse();
    return Promise.all(undoing.map((undo) => undo()));
  };
  let recovering: Promise<unknown> | undefined;
  const stop = async (): Promise<void> => {
    log.onError = undefined;
    if (recovering) await recovering;
    await undoFrom(0);
  };
  const life: Life = { log, onStop: (undo) => undos.push(undo), stop };

  async function replaceDatabase(fault: "damaged" | "read-only"): Promise<void> {
    const { setAside } = await import("./journal/set-aside.ts");
    // It keeps the parts' connection from writing to the damaged file as it closes.
    const reader = undos.length > 1 ? await openReader(home.journal).catch(() => undefined) : undefined;
    try {
      await undoFrom(1);
      log.info(await setAside(home, fault));
    } catch (error) {
      throw cannotUse(home.journal, error);
    } finally {
      reader?.close();
    }
  }

  async function recover(port: number | undefined): Promise<number> {
    await replaceDatabase("damaged");
    return assemble(life, port);
  }

  async function start(): Promise<number> {
    if (existsSync(home.setAside)) (await import("./journal/set-aside.ts")).finishSettingAside(home);
    if (isReadOnly(home.journal)) await replaceDatabase("read-only");
    return assemble(life, wanted);
  }

  try {
    const port = await start().catch((error) => (isDamage(error) ? recover(wanted) : Promise.reject(error)));
    log.onError = (error) => {
      if (!isDamage(error)) return;
      // Once, so that a failing disk is not filled with copies.
      log.onError = undefined;
      // The call that met the damage gets its reply first.
      recovering = new Promise((resolve) => setImmediate(resolve))
        .then(() => recover(port))
        .catch((failure) => {
          log.error("Could not replace the damaged database", failure);
          return undoFrom(0).finally(onFailed);
        });
    };
    return { port, log, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
