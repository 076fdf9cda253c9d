import { visibleText } from "@compa/client";

/** One line of a diff, as it was when it was commented on. */
export interface Anchor {
  path: string;
  /** In the old file if the line was removed, and otherwise in the new one. */
  line: number;
  removed: boolean;
  code: string;
}

export interface Comment extends Anchor {
  text: string;
}

const QUOTED_LENGTH = 300;

export function isComment(value: unknown): value is Comment {
  const fields = new Map(Object.entries(value ?? {}));
  const types = { path: "string", line: "number", removed: "boolean", code: "string", text: "string" };
  return Object.entries(types).every(([name, type]) => typeof fields.get(name) === type);
}

export function anchorAt(path: string, line: { number?: number; change?: string; text: string }): Anchor {
  return { path, line: line.number ?? 0, removed: line.change === "removed", code: line.text.slice(0, QUOTED_LENGTH) };
}

export function isAt(one: Anchor, other: Anchor): boolean {
  return one.path === other.path && one.line === other.line && one.removed === other.removed && one.code === other.code;
}

export function lineName({ line, removed }: Anchor): string {
  return `${removed ? "removed line" : "line"} ${line}`;
}

/** A path may hold line breaks and control characters. */
export function pathText(path: string): string {
  return visibleText(path).replaceAll("\n", "↵");
}

/** Puts `text` at that line, in place of what was there. No text takes the comment away. */
export function withComment(comments: readonly Comment[], anchor: Anchor, text: string): Comment[] {
  const all = [...comments.filter((comment) => !isAt(comment, anchor)), ...(text ? [{ ...anchor, text }] : [])];
  return all.sort((one, other) => one.path.localeCompare(other.path) || one.line - other.line);
}

/** The code is quoted, since the agent may have moved the line since. */
export function followUpOf(comments: readonly Comment[]): string {
  const each = comments.map((comment) =>
    [
      `${pathText(comment.path)}, ${lineName(comment)}:`,
      `> ${visibleText(comment.code.trim())}`,
      "",
      comment.text.trim(),
    ].join("\n"),
  );
  const what = comments.length === 1 ? "this comment" : `these ${comments.length} comments`;
  return [`I reviewed the changes. Please address ${what}.`, ...each].join("\n\n");
}
