import type { Session, WatchSessionsResponse } from "@compa/proto/session";

export interface SessionsView {
  /** The most recently active first. */
  list: Session[];
  loaded: boolean;
  /** Why the bridge would not list them. */
  problem?: string;
}

export const emptySessions: SessionsView = { list: [], loaded: false };

/** The sessions after one message. Give the first of a stream `emptySessions`, since it replaces all. */
export function reduceSessions({ list }: SessionsView, { sessions, removed }: WatchSessionsResponse): SessionsView {
  const byId = new Map([...list, ...sessions].map((session) => [session.id, session]));
  for (const id of removed) byId.delete(id);
  return { list: [...byId.values()].sort((a, b) => b.updatedAt - a.updatedAt), loaded: true };
}
