import type { DetailsChange, StatusChange, WatchResponse } from "@compa/proto/inbox";
import { type Request, State } from "@compa/proto/request";

const SETTLED_KEPT = 50;

export interface InboxView {
  /** Oldest first. */
  pending: Request[];
  /** The last 50 that were seen to settle, newest first. */
  settled: Request[];
  away: boolean;
  paused: boolean;
  /** The feed has been current at least once. */
  loaded: boolean;
  /** Where to resume the feed. */
  cursor?: string;
  /** A snapshot that is still arriving. It replaces `pending` at `synced`. */
  incoming?: Request[];
}

export const emptyInbox: InboxView = { pending: [], settled: [], away: false, paused: false, loaded: false };

function isPending({ status }: Request): boolean {
  return !status || status.state === State.PENDING;
}

function withSettled(settled: Request[], request: Request): Request[] {
  if (settled.some(({ id }) => id === request.id)) return settled.map((old) => (old.id === request.id ? request : old));
  return [request, ...settled].slice(0, SETTLED_KEPT);
}

/** Puts a request where its state says that it belongs. */
function place(inbox: InboxView, request: Request): InboxView {
  const list = inbox.incoming ? "incoming" : "pending";
  const waiting = inbox.incoming ?? inbox.pending;
  const known = waiting.some(({ id }) => id === request.id);
  if (isPending(request)) return known ? inbox : { ...inbox, [list]: [...waiting, request] };
  return {
    ...inbox,
    [list]: known ? waiting.filter(({ id }) => id !== request.id) : waiting,
    settled: withSettled(inbox.settled, request),
  };
}

function change(inbox: InboxView, { requestId, status }: StatusChange): InboxView {
  const matches = ({ id }: Request): boolean => id === requestId;
  const request = (inbox.incoming ?? inbox.pending).find(matches) ?? inbox.settled.find(matches);
  return request && status ? place(inbox, { ...request, status }) : inbox;
}

function detail(inbox: InboxView, { requestId, details }: DetailsChange): InboxView {
  const list = inbox.incoming ? "incoming" : "pending";
  const waiting = inbox.incoming ?? inbox.pending;
  return { ...inbox, [list]: waiting.map((old) => (old.id === requestId ? { ...old, details } : old)) };
}

function finishSnapshot({ incoming, ...inbox }: InboxView): InboxView {
  if (!incoming) return { ...inbox, loaded: true };
  // A card that was already shown keeps its object, so that it is not drawn again.
  const shown = new Map(inbox.pending.map((request) => [request.id, request]));
  const pending = incoming.map((request) => {
    const old = shown.get(request.id);
    return old?.digest === request.digest && !!old.details === !!request.details ? old : request;
  });
  return { ...inbox, pending, loaded: true };
}

function apply(inbox: InboxView, event: WatchResponse["event"]): InboxView {
  switch (event.case) {
    case "snapshot":
      return { ...inbox, incoming: [], cursor: "" };
    case "opened":
      return place(inbox, event.value);
    case "changed":
      return change(inbox, event.value);
    case "detailed":
      return detail(inbox, event.value);
    case "presence":
      return { ...inbox, away: event.value.away, paused: event.value.paused };
    case "synced":
      return finishSnapshot(inbox);
    default:
      return inbox;
  }
}

/** The inbox after one message of the feed. Pure; requests that did not change keep their identity. */
export function reduceInbox(inbox: InboxView, { cursor, event }: WatchResponse): InboxView {
  const next = apply(inbox, event);
  return cursor && !next.incoming ? { ...next, cursor } : next;
}
