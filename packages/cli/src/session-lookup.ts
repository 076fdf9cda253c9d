import { emptySessions, reduceSessions } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import type { Session } from "@compa/proto/session";
import { Code, ConnectError } from "@connectrpc/connect";

const CANDIDATES_SHOWN = 5;

/** The most recently active first. */
export async function readSessions({ sessions }: OwnerClient): Promise<Session[]> {
  const reading = new AbortController();
  try {
    for await (const message of sessions.watchSessions({}, { signal: reading.signal })) {
      return reduceSessions(emptySessions, message).list;
    }
    throw new Error("The bridge stopped before it had listed the sessions. Try again.");
  } finally {
    reading.abort();
  }
}

/** The session, once it is as `holds` asks. */
export async function awaitSession(
  { sessions }: OwnerClient,
  id: string,
  holds: (session: Session) => boolean,
): Promise<Session> {
  const reading = new AbortController();
  try {
    for await (const message of sessions.watchSessions({}, { signal: reading.signal })) {
      const found = message.sessions.find((session) => session.id === id && holds(session));
      if (found) return found;
    }
    throw new Error('The bridge has stopped. Start it with "compa", and see "compa sessions".');
  } finally {
    reading.abort();
  }
}

/** The session with this id, or else the only listed one whose id starts so. */
export async function findSession(client: OwnerClient, id: string): Promise<Session> {
  // This puts an old session back on the list, so that its id is not taken for the start of another's.
  await client.sessions.listItems({ session: id, before: {} }).catch((error: unknown) => {
    if (ConnectError.from(error).code !== Code.NotFound) throw error;
  });
  const matches = (await readSessions(client)).filter((session) => id !== "" && session.id.startsWith(id));
  const found = matches.length === 1 ? matches[0] : matches.find((session) => session.id === id);
  if (found) return found;
  if (matches.length === 0) throw new Error(`There is no session "${id}". List them with "compa sessions".`);
  const some = matches.slice(0, CANDIDATES_SHOWN).map((session) => session.id);
  throw new Error(`${matches.length} sessions start with "${id}", such as ${some.join(", ")}. Give more of the id.`);
}
