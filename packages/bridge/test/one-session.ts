import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { startTestBridge } from "./harness.ts";

/** A test bridge, with short ways to read and steer its only session. */
export async function oneSessionBridge() {
  const bridge = await startTestBridge();
  const session = async () => (await bridge.sessions())[0];
  const items = async (kind) => (await bridge.timeline((await session()).id)).filter((item) => item.kind.case === kind);
  return {
    bridge,
    session,
    items,
    texts: async (kind) => (await items(kind)).map(({ text }) => text),
    card: () => onlyCard(bridge),
    send: async (text) =>
      bridge.owner.sessions.sendFollowUp({ session: (await session()).id, text, key: randomUUID() }),
    interrupt: async () => bridge.owner.sessions.interrupt({ session: (await session()).id }),
    away: (away) => bridge.owner.inbox.setAway({ away }),
  };
}

export const soon = (read) => expect.poll(read, { timeout: 10_000, interval: 5 });

export async function onlyCard(bridge) {
  await soon(() => bridge.pending()).toHaveLength(1);
  return (await bridge.pending())[0];
}

export const optionIds = (card) => card.options.map(({ id }) => id);
