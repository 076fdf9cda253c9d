// What the page and its push workers share. A browser binds a registration to one VAPID key, so each computer has a
// registration of its own. A worker learns its computer from its scope, so no computer can push in another's name.
import type { Pairing } from "@compa/client";
import { createStore, del, get, keys, set } from "idb-keyval";

/** A notification's `data`. */
export interface Shown {
  requests: string[];
  session: string;
  quickAnswer?: { digest: string; allowOption: string; denyOption: string };
}

/** From a worker to an open page: a notification was shown, or was tapped. */
export type WorkerMessage = { kind: "shown"; computer: string } | { kind: "tapped"; search: string };

export function scopeOf(computer: string): string {
  return `push/${computer}/`;
}

export function computerOf(scope: string): string | undefined {
  return /\/push\/([\w-]+)\/$/.exec(scope)?.[1];
}

export function endpointOf(subscription: PushSubscription) {
  const { keys } = subscription.toJSON();
  return { case: "webPush", value: { url: subscription.endpoint, p256dh: keys?.p256dh, auth: keys?.auth } } as const;
}

const store = createStore("compa-push", "pairings");

/** A worker cannot read localStorage, so a pairing is copied here for as long as its computer has Web Push. */
export const workerPairings = {
  get: (computer: string) => get<Pairing>(computer, store),
  set: (computer: string, pairing: Pairing) => set(computer, pairing, store),
  delete: (computer: string) => del(computer, store),
  count: async () => (await keys(store)).length,
};
