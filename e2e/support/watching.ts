import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ownerClient } from "@compa/client/node";
import { findHome } from "@compa/local/home";
import { SessionState } from "@compa/proto/session";
import { expect, vi } from "vitest";

/** The owner's view of a computer's one session, through the bridge's API. */
export function watchOver(computer) {
  const owner = () => ownerClient(findHome(join(computer.home, ".compa")));

  async function session() {
    const leaving = new AbortController();
    const { value } = await owner()
      .sessions.watchSessions({}, { signal: leaving.signal })
      [Symbol.asyncIterator]()
      .next();
    leaving.abort();
    expect(value.sessions).toHaveLength(1);
    return { ...value.sessions[0], state: SessionState[value.sessions[0].state] };
  }

  async function items(kind) {
    const listed = await owner().sessions.listItems({ session: (await session()).id });
    return listed.items.filter((item) => item.kind.case === kind);
  }

  async function pendingWith(text) {
    const cards = (await items("request")).filter(({ kind }) => !kind.value.request.status.settledAt);
    expect(cards.map((item) => `${item.kind.value.request.title} ${item.text}`)).toEqual([
      expect.stringContaining(text),
    ]);
    return (await owner().inbox.getRequest({ id: cards[0].kind.value.request.id })).request;
  }

  return {
    session,
    items,
    texts: async (kind) => (await items(kind)).map(({ text }) => text),
    exists: (file) => existsSync(join(computer.workspace, file)),
    /** Waits until the only pending request is one whose title or gist has this text. */
    card: (text) => vi.waitFor(() => pendingWith(text), { timeout: 40_000, interval: 100 }),
    async answer({ id, digest }, optionId, text = "") {
      expect(await owner().inbox.answer({ requestId: id, digest, optionId, text })).toMatchObject({ accepted: true });
    },
    send: async (text) => owner().sessions.sendFollowUp({ session: (await session()).id, text, key: randomUUID() }),
    interrupt: async () => owner().sessions.interrupt({ session: (await session()).id }),
    problems: async () => (await owner().bridge.getDiagnostics({})).problems,
  };
}
