import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 90_000;

export const upTo = (most: number): number => Math.random() * most;

/** `what` ends the sentence "Waited in vain until". By the monotonic clock, since a fault may move the other. */
export async function until<T>(what: string | (() => string), holds: () => T | Promise<T>): Promise<NonNullable<T>> {
  const start = performance.now();
  for (let waited = 0; waited < PATIENCE_MS; waited = performance.now() - start) {
    const value = await holds();
    if (value) return value;
    await sleep(Math.min(250, 10 + waited / 10));
  }
  throw new Error(`Waited in vain until ${typeof what === "string" ? what : what()}.`);
}

/** As `until`, where a look now and then would come too late. */
export function inTime<T>(what: string, coming: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`Waited in vain until ${what}.`)), PATIENCE_MS);
    coming.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
