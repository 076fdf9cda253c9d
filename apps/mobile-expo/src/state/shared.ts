import type { Host } from "../host.ts";
import type { HubStore } from "./hub-store.ts";
import type { Saved } from "./saved.ts";

/** What the hub shares with each computer's state. */
export interface Shared {
  host: Host;
  store: HubStore;
  saved: Saved;
  notify(text?: string): void;
}

/** Whether a person can see the app. If not, a computer sends its pushes. */
export function isWatched({ host, store }: Shared): boolean {
  return host.isVisible() && store.getState().lock !== "locked";
}

export function alert({ host, store }: Shared, words: string): void {
  const { lock, preferences } = store.getState();
  if (lock !== "locked") host.alerts.announce(words);
  if (preferences.sound) host.alerts.ring();
}
