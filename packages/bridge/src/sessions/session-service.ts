import { randomBytes } from "node:crypto";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Database } from "@compa/local/sqlite";
import type { Item, SessionService, WatchTimelineRequest, WatchTimelineResponseSchema } from "@compa/proto/session";
import { Code, ConnectError } from "@connectrpc/connect";
import { AGENTS } from "../agents/agents.ts";
import type { Attachments } from "../driven/attachments.ts";
import { answerer, isLimited, reaches } from "../server/access.ts";
import type { CallContext, Handlers } from "../server/api.ts";
import { type SessionRecord, toSession } from "./record.ts";
import { search } from "./search.ts";
import type { SessionLog } from "./session-log.ts";
import type { Sessions } from "./sessions.ts";

const MAX_LAG = 20_000;

function movesToDesk({ agent }: SessionRecord): boolean {
  return AGENTS.some(({ name, driving }) => name === agent && driving?.desk);
}

/** Sends only the new end of the reply that is being streamed. */
function continuations(): (item: Item) => Item {
  let last: Item | undefined;
  return (item) => {
    const before = last?.id === item.id ? last.text : "";
    if (item.kind.case !== "reply") return item;
    last = item;
    if (before === "" || !item.text.startsWith(before)) return item;
    return { ...item, text: item.text.slice(before.length), continuesAt: before.length };
  };
}

export function sessionService(
  sessions: Sessions,
  log: SessionLog,
  database: Database,
  attachments: () => Promise<Attachments>,
): Handlers<typeof SessionService> {
  // A crash can undo the last versions, so a cursor holds only for the bridge that gave it.
  const run = randomBytes(4).toString("hex");

  async function* watchTimeline(
    { session, cursor }: WatchTimelineRequest,
    { caller, signal }: CallContext,
  ): AsyncGenerator<MessageInitShape<typeof WatchTimelineResponseSchema>> {
    sessions.get(session, caller);
    log.flush();
    const nextChange = log.changes.follow(signal);
    let shorten = continuations();
    let version = cursor.startsWith(`${run}:`) ? Number(cursor.slice(run.length + 1)) : Number.NaN;
    for (let first = true; !signal.aborted; first = false) {
      const lag = log.items.version - version;
      if (!(lag >= 0 && lag <= MAX_LAG)) {
        version = log.items.version;
        shorten = continuations();
        const { items, earlier } = log.items.page(session);
        yield { items, earlier, reset: true, cursor: `${run}:${version}` };
        continue;
      }
      const changed = log.items.changedAfter(session, version);
      version = changed.version;
      if (first || changed.items.length > 0) yield { items: changed.items.map(shorten), cursor: `${run}:${version}` };
      else await nextChange();
    }
  }

  return {
    async *watchSessions(_input, { caller, signal }) {
      const nextChange = log.changes.follow(signal);
      let sent: Map<string, SessionRecord> | undefined;
      while (!signal.aborted) {
        const [before, away] = [sent, sessions.away];
        const all = sessions.all().filter(({ workspace }) => reaches(caller, workspace));
        const current = new Map(all.map(({ record }) => [record.id, record]));
        sent = current;
        const changed = all.filter(({ record }) => before?.get(record.id) !== record);
        const removed = [...(before?.keys() ?? [])].filter((id) => !current.has(id));
        if (before && changed.length + removed.length === 0) await nextChange();
        else
          yield {
            sessions: changed.map(({ record, liveness }) => toSession(record, liveness, away, movesToDesk(record))),
            removed,
          };
      }
    },
    watchTimeline,
    listItems(input, { caller }) {
      sessions.get(input.session, caller);
      log.flush();
      return log.items.page(input.session, input);
    },
    readItem({ session, item, from }, { caller }) {
      sessions.get(session, caller);
      return log.items.readText(session, item, from);
    },
    search(input, { caller, signal }) {
      log.flush();
      return search(
        database,
        input,
        signal,
        (id) => !isLimited(caller) || reaches(caller, log.record(id)?.workspace ?? ""),
      );
    },
    async sendFollowUp(input, { caller }) {
      const { session: id, text, key, photos, files } = input;
      const { workspace, record } = sessions.get(id, caller);
      const attaches = photos.length + files.length > 0;
      if (attaches && !record.driven) {
        const message = "Only a session that was started here takes photos and files. Send the text alone.";
        throw new ConnectError(message, Code.FailedPrecondition);
      }
      const kept = attaches ? await (await attachments()).keep(caller, workspace, input) : [];
      return { item: log.item(id, sessions.get(id).send({ key, text, by: answerer(caller), attachments: kept })) };
    },
    cancelFollowUp({ session, item }, { caller }) {
      sessions.get(session, caller).followUps.cancel(item);
      return {};
    },
    interrupt({ session }, { caller }) {
      sessions.get(session, caller).interrupt();
      return {};
    },
  };
}
