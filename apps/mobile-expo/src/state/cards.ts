import { create } from "@bufbuild/protobuf";
import type { InboxView } from "@compa/client";
import { type Request, State, StatusSchema } from "@compa/proto/request";

// A snapshot lists only what is pending, so it does not say what became of the rest.
const UNSEEN = create(StatusSchema, { state: State.WITHDRAWN, reason: "Settled while this device was out of touch." });

export function isPending(request: Request): boolean {
  return request.status?.state === State.PENDING;
}

/** Brings the cards up to date without moving any: settled ones stay, and new ones go last. */
export function placeCards(cards: readonly Request[], inbox: InboxView): Request[] {
  const latest = new Map([...inbox.settled, ...inbox.pending].map((request) => [request.id, request]));
  const placed = new Set(cards.map((card) => card.id));
  return [
    ...cards.map((card) => latest.get(card.id) ?? (isPending(card) ? { ...card, status: UNSEEN } : card)),
    ...inbox.pending.filter((request) => !placed.has(request.id)),
  ];
}
