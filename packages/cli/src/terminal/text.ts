import { visibleText } from "@compa/client/visible-text";

/** Untrusted text on one line, so that it cannot pass for a line of ours. */
export function oneLine(text: string): string {
  return visibleText(text).replaceAll("\n", "<U+000A>").replaceAll("\t", " ");
}

/** Untrusted text with a mark before each line, for the same reason. */
export function quoted(text: string, mark = "|"): string {
  return `  ${mark} ${visibleText(text).replaceAll("\n", `\n  ${mark} `)}`;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]+/gu;

/** A left-to-right mark after each right-to-left word keeps a terminal from swapping a command's operands. */
export function inLogicalOrder(shown: string): string {
  return shown.replace(RIGHT_TO_LEFT, "$&\u200e");
}

export function jsonText(value: unknown, indent: number): string {
  // JSON.stringify leaves C1 controls and direction marks as they are, and a terminal would obey them.
  return JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u2028\u2029\p{Cf}]/gu, (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

export function printJson(value: unknown, indent = 2): void {
  console.log(jsonText(value, indent));
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 120) return `${count(minutes, "minute")} ago`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 48 ? count(hours, "hour") : count(Math.floor(hours / 24), "day")} ago`;
}
