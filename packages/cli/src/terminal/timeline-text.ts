import { describeFollowUp, describeOutcome, isBusy, wordsOfAnswer } from "@compa/client";
import { localTime } from "@compa/local/text/local-time";
import { type Item, Progress, type Session, type ToolCall } from "@compa/proto/session";
import { actionText } from "./request-text.ts";
import { oneLine, quoted } from "./text.ts";

const TODO_MARKS: Partial<Record<Progress, string>> = {
  [Progress.RUNNING]: ">",
  [Progress.DONE]: "x",
  [Progress.FAILED]: "!",
};

/** A reply grows until something follows it, and a call until it has its result. */
export function isFinal({ kind }: Item, isLast: boolean): boolean {
  if (kind.case === "tool" || kind.case === "run") return kind.value.progress >= Progress.DONE;
  return kind.case !== "reply" || !isLast;
}

function progressWord(progress: Progress, busy: boolean): string {
  if (progress === Progress.DONE) return "done";
  if (progress === Progress.FAILED) return "failed";
  if (!busy) return "cut short";
  return progress === Progress.PENDING ? "pending" : "running";
}

/** What a call's title leaves out, such as a diff or the rest of a command. */
function toolDetail({ title, action }: ToolCall): string[] {
  const lines = actionText(action);
  return lines.length === 1 && title.includes(lines[0] ?? "") ? [] : lines;
}

/** What an item is, in one line of untrusted text. */
export function itemHeading(item: Item, session: Session): string {
  const { kind } = item;
  const busy = isBusy(session);
  switch (kind.case) {
    case "prompt":
      return "Prompt";
    case "reply":
      return session.agentLabel;
    case "tool":
      return `Tool (${progressWord(kind.value.progress, busy)}): ${kind.value.title}`;
    case "todos":
      return "To do";
    case "run":
      return `Subagent (${progressWord(kind.value.progress, busy)}): ${kind.value.title}`;
    case "request": {
      const { request } = kind.value;
      return request ? `Request ${request.id}: ${request.title}. ${describeOutcome(request)}` : "Request";
    }
    case "followUp":
      return `Follow-up from ${kind.value.by?.name}: ${describeFollowUp(item, session)}`;
    default:
      return kind.case === "notice" && kind.value.problem ? "Problem" : "Notice";
  }
}

/** What an item holds besides its heading and its text. */
export function itemDetail({ kind }: Item): string {
  if (kind.case === "tool") return toolDetail(kind.value).join("\n");
  if (kind.case === "todos") {
    return kind.value.items.map(({ text, progress }) => `[${TODO_MARKS[progress] ?? " "}] ${text}`).join("\n");
  }
  return kind.case === "request" ? wordsOfAnswer(kind.value.request).join("\n") : "";
}

/** A mark starts each line that is not ours: ">" for an item's detail and "|" for its text. */
export function itemText(item: Item, session: Session): string {
  const detail = itemDetail(item);
  const blocks = [detail && quoted(detail, ">"), item.text && quoted(item.text.replace(/\r?\n$/, ""))];
  return [
    `${localTime(item.at)}  ${oneLine((item.subagent && `[${item.subagent}] `) + itemHeading(item, session))}`,
    // A request's detail is its answer, which comes after what was asked.
    ...(item.kind.case === "request" ? blocks.reverse() : blocks).filter(Boolean),
    ...(item.fullLength
      ? [`  (Cut from ${item.fullLength.toLocaleString("en")} characters. Add --full for all.)`]
      : []),
  ].join("\n");
}
