import { basename } from "node:path";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { QuickAnswerSchema, WebPushMessageSchema } from "@compa/proto/push";
import { Effect, Level, type Request } from "@compa/proto/request";
import { maskSecrets } from "@compa/risk/mask";
import { APP_NAME, fixedText, type News, type Topic, targetOf } from "./news.ts";

type WebMessage = MessageInitShape<typeof WebPushMessageSchema>;

const TITLE_LENGTH = 60;
const BODY_LENGTH = 200;
/** Short enough for a notification to show whole, in characters that it can neither hide nor reorder. */
const SHOWS_WHOLE = /^(?!.* {3})[\x20-\x7e\u00c0-\u024f]{1,100}$/;
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;
const HAPPENED = { request: "is waiting", done: "has finished", failed: "has failed", notice: "has a message" };
const RISKS: Partial<Record<Level, string>> = { [Level.HIGH]: "High risk. ", [Level.CRITICAL]: "Critical risk. " };

/** Masked before it is cut, since half a secret may no longer look like one. */
function line(text: string, length: number): string {
  const shown = maskSecrets(text).replace(/\s+/g, " ").trim().replace(HIDDEN, "\ufffd");
  const start = [...shown.slice(0, 2 * length + 1)];
  return start.length > length ? `${start.slice(0, length - 1).join("")}…` : shown;
}

function quickAnswer(
  request: Request,
): { command: string; answer: MessageInitShape<typeof QuickAnswerSchema> } | undefined {
  const { action, risk, options, digest, workspace } = request;
  if (action?.kind.case !== "shell" || (risk?.level !== Level.LOW && risk?.level !== Level.MEDIUM)) return undefined;
  const { command, cwd, notes } = action.kind.value;
  // The card would say more than the command.
  if (notes.length > 0 || (cwd && cwd !== workspace)) return undefined;
  if (!SHOWS_WHOLE.test(command) || maskSecrets(command) !== command) return undefined;
  const plain = (effect: Effect) =>
    options.find((option) => option.effect === effect && !option.lasting && !option.detail);
  const [allow, deny] = [plain(Effect.ALLOW), plain(Effect.DENY)];
  return allow && deny && { command, answer: { digest, allowOption: allow.id, denyOption: deny.id } };
}

function gist({ action, title, risk }: Request): string {
  const kind = action?.kind;
  const warning = (risk && RISKS[risk.level]) ?? "";
  if (kind?.case === "shell") return warning + kind.value.command;
  return warning + ((kind?.case === "question" && kind.value.items[0]?.text) || title);
}

function heading({ agentLabel, workspace, kind }: News, reminder: boolean): string {
  return `${line(`${basename(workspace)}: ${agentLabel}`, TITLE_LENGTH)} ${reminder ? "is still waiting" : HAPPENED[kind]}`;
}

/** For a service that found the full message too large. */
export function smallMessage(topic: Topic): WebMessage {
  const { requests, session } = targetOf(topic);
  return { title: APP_NAME, body: fixedText(topic), requests: requests.length === 1 ? requests : [], session };
}

export function fullMessage(topic: Topic, mayAnswer: boolean): WebMessage {
  const { news, reminder } = topic;
  const [first, second] = news;
  if (!first) return smallMessage(topic);
  const { requests, session } = targetOf(topic);
  if (second) {
    const waiting = news.filter(({ request }) => request).length;
    const title =
      waiting === news.length ? `${waiting} requests are waiting` : `${news.length} updates from your agents`;
    const headings = new Set(news.map((item) => heading(item, reminder)));
    return { title, body: line([...headings].join(". "), BODY_LENGTH), requests };
  }
  const title = heading(first, reminder);
  if (!first.request) return { title, body: line(first.words ?? "", BODY_LENGTH), session };
  const quick = mayAnswer ? quickAnswer(first.request) : undefined;
  return {
    title,
    body: quick?.command ?? line(gist(first.request), BODY_LENGTH),
    requests,
    quickAnswer: quick?.answer,
  };
}
