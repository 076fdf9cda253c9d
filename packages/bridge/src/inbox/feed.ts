import type { MessageInitShape } from "@bufbuild/protobuf";
import type { WatchResponseSchema } from "@compa/proto/inbox";
import type { Journal } from "../journal/journal.ts";
import { type Caller, reaches } from "../server/access.ts";
import type { Inbox } from "./inbox.ts";
import type { Presence } from "./presence.ts";

/** A client that is further behind gets a snapshot, so catching up never takes longer as history grows. */
const MAX_REPLAY = 1000;

type FeedMessage = MessageInitShape<typeof WatchResponseSchema>;

/** Streams the journal from a cursor. It reads an entry only when the client can take it, and so buffers nothing. */
export class Feed {
  readonly #journal: Journal;
  readonly #inbox: Inbox;
  readonly #presence: Presence;

  constructor(journal: Journal, inbox: Inbox, presence: Presence) {
    this.#journal = journal;
    this.#inbox = inbox;
    this.#presence = presence;
  }

  async *watch(cursor: string, caller: Caller, signal: AbortSignal): AsyncGenerator<FeedMessage> {
    const journal = this.#journal;
    const nextChange = journal.changes.follow(signal);
    let position = this.#position(cursor);
    if (position !== undefined) {
      for (const end = journal.head; position < end; ) yield* this.#entry(++position, caller);
      yield* this.#synced(position);
    }
    while (!signal.aborted) {
      if (position === undefined || journal.head - position > MAX_REPLAY) position = yield* this.#snapshot(caller);
      else if (position < journal.head) yield* this.#entry(++position, caller);
      else await nextChange();
    }
  }

  /** Undefined for a cursor that cannot be resumed. */
  #position(cursor: string): number | undefined {
    const [, id, digits] = /^(\w+):(\d{1,15})$/.exec(cursor) ?? [];
    const behind = this.#journal.head - Number(digits);
    return id === this.#journal.id && behind >= 0 && behind <= MAX_REPLAY ? Number(digits) : undefined;
  }

  #cursor(position: number): string {
    return `${this.#journal.id}:${position}`;
  }

  *#entry(sequence: number, caller: Caller): Generator<FeedMessage> {
    const { workspace, event } = this.#journal.read(sequence);
    if (event.case === "presence" || reaches(caller, workspace)) yield { cursor: this.#cursor(sequence), event };
  }

  *#snapshot(caller: Caller): Generator<FeedMessage, number> {
    const position = this.#journal.head;
    const pending = this.#inbox.pending().filter(({ workspace }) => reaches(caller, workspace));
    yield { event: { case: "snapshot", value: {} } };
    for (const value of pending) yield { event: { case: "opened", value } };
    yield* this.#synced(position);
    return position;
  }

  *#synced(position: number): Generator<FeedMessage> {
    yield { event: this.#presence.event };
    yield { cursor: this.#cursor(position), event: { case: "synced", value: {} } };
  }
}
