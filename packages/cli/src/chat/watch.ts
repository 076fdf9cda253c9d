import { setTimeout as sleep } from "node:timers/promises";
import { emptyTimeline, reduceTimeline } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import type { Item, Session } from "@compa/proto/session";

const RETRY_MS = 500;

export interface Watched {
  session?: Session;
  items: readonly Item[];
  /** The bridge has stopped. The rest is as it last was. */
  lost: boolean;
}

/** Reports a session and its newest items as they change, across restarts of the bridge, until the signal. */
export async function watchSession(
  { sessions }: OwnerClient,
  id: string,
  signal: AbortSignal,
  report: (watched: Watched) => void,
): Promise<void> {
  let watched: Watched = { items: [], lost: false };
  const change = (part: Partial<Watched>): void => {
    watched = { ...watched, lost: false, ...part };
    if (!signal.aborted) report(watched);
  };
  async function followState(linked: AbortSignal): Promise<void> {
    for await (const message of sessions.watchSessions({}, { signal: linked })) {
      const session = message.sessions.find((each) => each.id === id);
      if (session) change({ session });
    }
  }
  async function followItems(linked: AbortSignal): Promise<void> {
    let view = emptyTimeline;
    for await (const message of sessions.watchTimeline({ session: id }, { signal: linked })) {
      view = reduceTimeline(view, message);
      change({ items: view.items });
    }
  }
  while (!signal.aborted) {
    const link = new AbortController();
    const unlink = (): void => link.abort();
    signal.addEventListener("abort", unlink);
    // Whatever ended a stream, the foot says that the bridge is gone until it is back.
    await Promise.allSettled([followState(link.signal).finally(unlink), followItems(link.signal).finally(unlink)]);
    signal.removeEventListener("abort", unlink);
    change({ lost: true });
    await sleep(RETRY_MS, undefined, { ref: false });
  }
}
