import { vi } from "vitest";

/** What a plugin has called on its agent. `next` waits for the oldest call that was not taken yet. */
export function calls() {
  const all = [];
  let taken = 0;
  return {
    all,
    add: (call) => void all.push(call),
    async next() {
      await vi.waitUntil(() => all.length > taken, { timeout: 10_000, interval: 10 });
      return all[taken++];
    },
  };
}
