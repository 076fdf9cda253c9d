import type { ConnectionView } from "@compa/client";
import type { Host } from "../host.ts";
import { isPending, placeCards } from "./cards.ts";
import type { Store } from "./store.ts";

/** How long an outcome stays in place. One from elsewhere is news, so it stays longer. */
const LINGER_MS = { own: 1200, elsewhere: 3000 };
/** Cards leave in batches, since each departure lays the list out again. */
const SWEEP_MS = 300;
const RING_GAP_MS = 1000;

/** Returns the function that takes each view of the connection: it places cards, alerts, and clears settled ones. */
export function createInboxFollower(host: Host, store: Store): (view: ConnectionView) => void {
  /** When each settled card is due to leave. */
  const leaving = new Map<string, number>();
  let rangAt = 0;

  function sweep(): void {
    const due = new Set([...leaving].flatMap(([id, at]) => (at <= Date.now() ? id : [])));
    for (const id of due) leaving.delete(id);
    if (leaving.size > 0) setTimeout(sweep, SWEEP_MS);
    if (due.size === 0) return;
    store.setState(({ cards, shifts, answering }) => ({
      cards: cards.filter((card) => !due.has(card.id) || isPending(card)),
      shifts: shifts + 1,
      answering: new Set([...answering].filter((id) => !due.has(id))),
    }));
  }

  function alert(waiting: number): void {
    if (Date.now() - rangAt < RING_GAP_MS) return;
    rangAt = Date.now();
    host.alerts.announce(`New request. ${waiting} in all.`);
    if (store.getState().preferences.sound) host.alerts.ring();
  }

  return (view) => {
    const before = store.getState();
    const cards = view.inbox === before.view.inbox ? before.cards : placeCards(before.cards, view.inbox);
    store.setState({ view, cards });
    if (before.view.inbox.loaded && cards.length > before.cards.length) alert(view.inbox.pending.length);
    for (const card of cards) {
      if (isPending(card) || leaving.has(card.id)) continue;
      if (leaving.size === 0) setTimeout(sweep, SWEEP_MS);
      const own = card.status?.answer?.by?.deviceId === view.device?.id;
      leaving.set(card.id, Date.now() + (own ? LINGER_MS.own : LINGER_MS.elsewhere));
    }
  };
}
