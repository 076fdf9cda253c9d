import { randomUUID } from "node:crypto";
import { describeOutcome } from "@compa/client";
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
  const outcome = oneLine(describeOutcome({ ...request, status }));
  if (accepted) return console.log(outcome);
  console.error(`Already settled. ${outcome}`);
  process.exitCode = EXIT.refused;
}
