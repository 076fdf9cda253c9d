import type { Request } from "@compa/proto/request";

/** A request, and the computer that it is on. */
export interface Card<Computer> {
  app: Computer;
  request: Request;
}

/**
 * Brings one computer's cards up to date in the inbox of all. New ones go last, so that none moves; with `byAge`, each
 * goes before the first younger card of another computer.
 */
export function mergeCards<Computer>(
  cards: readonly Card<Computer>[],
  app: Computer,
  requests: readonly Request[],
  byAge = false,
): Card<Computer>[] {
  const unplaced = new Map(requests.map((request) => [request.id, request]));
  const kept = cards.flatMap((card) => {
    if (card.app !== app) return card;
    const request = unplaced.get(card.request.id);
    unplaced.delete(card.request.id);
    return request === card.request ? card : request ? { app, request } : [];
  });
  const added = [...unplaced.values()].map((request) => ({ app, request }));
  if (!byAge) return [...kept, ...added];
  const merged: Card<Computer>[] = [];
  for (const card of kept) {
    while (added[0] && added[0].request.createdAt < card.request.createdAt) merged.push(...added.splice(0, 1));
    merged.push(card);
  }
  return [...merged, ...added];
}
