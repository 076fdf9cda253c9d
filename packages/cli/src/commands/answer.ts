import { randomUUID } from "node:crypto";
import { answeredEffect, describeOutcome } from "@compa/client";
import { Effect } from "@compa/proto/request";
import { type Context, EXIT } from "../context.ts";
import { reachBridge } from "../owner.ts";
import { oneLine } from "../terminal/text.ts";

export async function answer(
  context: Context,
  id: string,
  optionId: string,
  { text }: { text?: string },
): Promise<void> {
  const { inbox } = await reachBridge(context);
  const { request } = await inbox.getRequest({ id });
  if (!request) throw new Error(`There is no request ${id}. List them with "compa inbox".`);
  const { accepted, status } = await inbox.answer({
    requestId: request.id,
    digest: request.digest,
    optionId,
    text,
    key: randomUUID(),
  });
  const answered = { ...request, status };
  const outcome = oneLine(describeOutcome(answered));
  if (accepted && text && answeredEffect(answered) === Effect.ALLOW) {
    console.error('The agent was not given your text: a note goes only with a denial. Send it with "compa send".');
  }
  if (accepted) return console.log(outcome);
  console.error(`Already settled. ${outcome}`);
  process.exitCode = EXIT.refused;
}
