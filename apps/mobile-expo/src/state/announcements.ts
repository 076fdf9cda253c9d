import { isBusy, sessionTitle } from "@compa/client";
import { type Session, SessionState } from "@compa/proto/session";
import { alert, type Shared } from "./shared.ts";
import type { Store } from "./store.ts";

/** An old session that comes back into the list brings its old announcement along. */
const FRESH_MS = 10_000;

function hasNews({ announcement, updatedAt }: Session, before: Session | undefined): boolean {
  if (!announcement) return false;
  return before ? announcement.at !== before.announcement?.at : updatedAt - announcement.at < FRESH_MS;
}

function wentOn(session: Session, before: Session | undefined): boolean {
  const idle = before?.state === SessionState.DONE || before?.state === SessionState.FAILED;
  return idle && isBusy(session);
}

/** Alerts for each announcement after the first load, and lists it until its session goes on. Returns the way to stop. */
export function followAnnouncements(shared: Shared, store: Store): () => void {
  return store.subscribe(({ view: { sessions }, announced }, { view: { sessions: previous } }) => {
    if (sessions === previous || !previous.loaded) return;
    const before = new Map(previous.list.map((session) => [session.id, session]));
    const news = sessions.list.filter((session) => hasNews(session, before.get(session.id)));
    const kept = announced.filter((id) => {
      const session = sessions.list.find((listed) => listed.id === id);
      return session && !news.includes(session) && !wentOn(session, before.get(id));
    });
    const [newest] = news;
    if (newest || kept.length < announced.length) store.setState({ announced: [...news.map(({ id }) => id), ...kept] });
    if (newest) alert(shared, `${sessionTitle(newest)}: ${newest.announcement?.text}`);
  });
}
