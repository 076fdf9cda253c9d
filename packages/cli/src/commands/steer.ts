import { randomUUID } from "node:crypto";
import { describeFollowUp, isBusy } from "@compa/client";
import type { OwnerClient } from "@compa/client/node";
import { AgentProcess, Delivery, type Item, SessionState } from "@compa/proto/session";
import type { Context } from "../context.ts";
import { reachBridge } from "../owner.ts";
import { findSession } from "../session-lookup.ts";
import { oneLine } from "../terminal/text.ts";
import { resume } from "./driven.ts";

/** Longer than the bridge takes to give up on an idle agent that does not collect its message. */
const COLLECTION_MS = 8000;

function deliveryOf({ kind }: Item): Delivery | undefined {
  return kind.case === "followUp" ? kind.value.delivery : undefined;
}

/** The follow-up once it has left the queue, or as it was if that takes too long. */
async function awaitCollection({ sessions }: OwnerClient, session: string, queued: Item): Promise<Item> {
  const watching = new AbortController();
  const timer = setTimeout(() => watching.abort(), COLLECTION_MS);
  try {
    for await (const { items } of sessions.watchTimeline({ session }, { signal: watching.signal })) {
      const settled = items.find((item) => item.id === queued.id && deliveryOf(item) !== Delivery.QUEUED);
      if (settled) return settled;
    }
  } catch {
    // The message is stored. An error here would make a script send it twice.
  } finally {
    clearTimeout(timer);
    watching.abort();
  }
  return queued;
}

export async function send(context: Context, id: string, text: string): Promise<void> {
  const client = await reachBridge(context);
  const session = await findSession(client, id);
  if (session.driven?.process === AgentProcess.ENDED && text.trim()) {
    await resume(client, session.id);
  }
  let { item } = await client.sessions.sendFollowUp({ session: session.id, text, key: randomUUID() });
  if (!item) throw new Error('The bridge did not say what became of the message. See "compa sessions show".');
  if (deliveryOf(item) === Delivery.QUEUED && !isBusy(session)) item = await awaitCollection(client, session.id, item);
  const outcome = oneLine(describeFollowUp(item, session));
  if (deliveryOf(item) === Delivery.FAILED) throw new Error(outcome);
  const held = deliveryOf(item) === Delivery.QUEUED && session.state === SessionState.WAITING;
  console.log(held ? `${outcome}. It is queued until the turn ends; see "compa inbox".` : `${outcome}.`);
}

export async function interrupt(context: Context, id: string): Promise<void> {
  const client = await reachBridge(context);
  const session = await findSession(client, id);
  await client.sessions.interrupt({ session: session.id });
  console.log(oneLine(`Stopping. ${session.agentLabel} ends its turn as soon as it can.`));
  if (session.driven) console.log(`If it does not, run "compa sessions stop --force ${oneLine(session.id)}".`);
}
