import type { InboxService } from "@compa/proto/inbox";
import { Code, ConnectError } from "@connectrpc/connect";
import { reaches, refuseLimited } from "../server/access.ts";
import type { Handlers } from "../server/api.ts";
import type { Feed } from "./feed.ts";
import type { Inbox } from "./inbox.ts";
import type { Intake } from "./intake.ts";
import type { Presence } from "./presence.ts";
import type { RequestStore } from "./request-store.ts";

interface Parts {
  inbox: Inbox;
  intake: Intake;
  feed: Feed;
  store: RequestStore;
  presence: Presence;
  now: () => number;
}

export function inboxService({ inbox, intake, feed, store, presence, now }: Parts): Handlers<typeof InboxService> {
  return {
    watch: ({ cursor }, { caller, signal }) => feed.watch(cursor, caller, signal),
    answer: (given, { caller }) => intake.answer(given, caller),
    getRequest: ({ id }, { caller }) => ({ request: inbox.get(id, caller) }),
    listDecisions({ page }, { caller }) {
      if (!/^\d{0,15}$/.test(page)) throw new ConnectError("No such page. Start from the first.", Code.InvalidArgument);
      const { requests, next } = store.settled(page ? Number(page) : Number.MAX_SAFE_INTEGER, (workspace) =>
        reaches(caller, workspace),
      );
      return { requests, nextPage: next?.toString() };
    },
    setPaused({ paused }, { caller }) {
      refuseLimited(caller);
      presence.setPaused(paused, now());
      return {};
    },
    setAway({ away }, { caller }) {
      refuseLimited(caller);
      presence.set(away, now());
      return {};
    },
  };
}
