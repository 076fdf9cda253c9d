import { isBusy } from "@compa/client";
import type { App } from "../state/app.ts";

/** Whether a notification is out of date: none of its requests waits, or its session is at work again. */
export function isSettled(app: App, requests: readonly string[], session: string): boolean {
  const { link, inbox, sessions } = app.store.getState().view;
  if (link.kind !== "online") return false;
  if (requests.length > 0) return !inbox.pending.some(({ id }) => requests.includes(id));
  return sessions.list.some((listed) => listed.id === session && isBusy(listed));
}
