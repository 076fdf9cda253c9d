import type { InboxService } from "@compa/proto/inbox";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Handlers } from "../server/api.ts";
import type { Feed } from "./feed.ts";
import type { Inbox } from "./inbox.ts";
import type { Presence } from "./presence.ts";
import type { RequestStore } from "./request-store.ts";

interface Parts {
  inbox: Inbox;
  feed: Feed;
  store: RequestStore;
  presence: Presence;
  now: () => number;
}

export function inboxService({ inbox, feed, store, presence, now }: Parts): Handlers<typeof InboxService> {
  return {
    watch: ({ cursor }, { signal }) => feed.watch(cursor, signal),
    answer: (given, { caller }) => inbox.answer(given, caller),
    getRequest: ({ id }) => ({ request: inbox.get(id) }),
    listDecisions({ page }) {
      if (!/^\d{0,15}$/.test(page)) throw new ConnectError("No such page. Start from the first.", Code.InvalidArgument);
      const { requests, next } = store.settled(page ? Number(page) : Number.MAX_SAFE_INTEGER);
      return { requests, nextPage: next?.toString() };
    },
    setPaused({ paused }) {
      presence.setPaused(paused, now());
      return {};
    },
    setAway({ away }) {
      presence.set(away, now());
      return {};
    },
  };
}
