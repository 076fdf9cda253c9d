import { setTimeout as sleep } from "node:timers/promises";
import { emptyInbox, type InboxView, reduceInbox } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";

const RETRY_MS = 500;

async function* inboxViews({ inbox }: OwnerClient, signal: AbortSignal): AsyncGenerator<InboxView> {
  let view = emptyInbox;
  for await (const message of inbox.watch({}, { signal })) {
    view = reduceInbox(view, message);
    if (view.loaded) yield view;
  }
}

export async function readInbox(client: OwnerClient): Promise<InboxView> {
  const reading = new AbortController();
  try {
    for await (const view of inboxViews(client, reading.signal)) return view;
    throw new Error("The bridge stopped before it had listed the inbox. Try again.");
  } finally {
    reading.abort();
  }
}

/** Reports the inbox as it changes, across restarts of the bridge, until the signal. */
export async function followInbox(
  client: OwnerClient,
  signal: AbortSignal,
  report: (view: InboxView, linked: boolean) => void,
): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const view of inboxViews(client, signal)) report(view, true);
    } catch {
      // Whatever ended the feed, the screen says that the link is down until it is back.
    }
    report(emptyInbox, false);
    await sleep(RETRY_MS, undefined, { ref: false });
  }
}
