import type { ConnectionView } from "@compa/client";
import { isPending, placeCards } from "./cards.ts";
import type { Store } from "./store.ts";

/** How long an outcome stays in place. One from elsewhere is news, so it stays longer. */
const LINGER_MS = { own: 1200, elsewhere: 3000 };
/** Cards leave in batches, since each departure lays the list out again. */
const SWEEP_MS = 300;

/** Returns the function that takes each view of the connection: it places cards, and clears settled ones. */
export function createInboxFollower(store: Store): (view: ConnectionView) => void {
  /** When each settled card is due to leave. */
  const leaving = new Map<string, number>();

  function sweep(): void {
    const due = new Set([...leaving].flatMap(([id, at]) => (at <= Date.now() ? id : [])));
    for (const id of due) leaving.delete(id);
    if (leaving.size > 0) setTimeout(sweep, SWEEP_MS);
    if (due.size === 0) return;
    store.setState(({ cards, answering }) => ({
      cards: cards.filter((card) => !due.has(card.id) || isPending(card)),
      answering: new Set([...answering].filter((id) => !due.has(id))),
    }));
  }

  return (view) => {
    const before = store.getState();
    const cards = view.inbox === before.view.inbox ? before.cards : placeCards(before.cards, view.inbox);
    store.setState({ view, cards });
    for (const card of cards) {
      if (isPending(card) || leaving.has(card.id)) continue;
      if (leaving.size === 0) setTimeout(sweep, SWEEP_MS);
      const own = card.status?.answer?.by?.deviceId === view.device?.id;
      leaving.set(card.id, Date.now() + (own ? LINGER_MS.own : LINGER_MS.elsewhere));
    }
  };
}
