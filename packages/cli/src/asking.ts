import { create, fromJson, type JsonObject, type MessageInitShape, toJson } from "@bufbuild/protobuf";
import type { Home } from "@compa/local/home";
import { callUntilAnswered, newAskKey } from "@compa/local/socket/call";
import { AskRequestSchema, AskResponseSchema } from "@compa/proto/ask";
import type { Status } from "@compa/proto/request";

export type Asking = Pick<
  MessageInitShape<typeof AskRequestSchema>,
  "workspace" | "action" | "reason" | "timeoutSeconds" | "demo"
>;

const FIRST_CONTACT_MS = 10_000;

/** Resolves with what became of a request, or with nothing if its time ran out while the bridge was away. */
export async function askAndWait(
  home: Home,
  asking: Asking,
  onAccepted?: (id: string) => void,
): Promise<Status | undefined> {
  const input = toJson(AskRequestSchema, create(AskRequestSchema, { ...asking, key: newAskKey() }));
  const call = {
    home,
    tokenFile: home.askToken,
    method: "AskService/Ask",
    input: Object(input),
    timeoutMs: FIRST_CONTACT_MS,
  };
  const last = await callUntilAnswered<JsonObject>(call, ({ requestId }) => onAccepted?.(requestId));
  const event = last && fromJson(AskResponseSchema, last, { ignoreUnknownFields: true }).event;
  return event?.case === "settled" ? event.value : undefined;
}

/** The reply to a lone question: the chosen labels, then any words of the person's own. */
export function replyText({ answer }: Status): string {
  const parts = answer?.replies.flatMap(({ choices, text }) => [...choices, text]) ?? [];
  return parts.filter(Boolean).join(", ");
}
