import { cutText } from "@compa/local/text/cut-text";
import type { Action, Hunk } from "@compa/proto/request";
import { titleOf } from "../inbox/title.ts";

// How long content is shortened for a timeline. A cut always leaves a mark.

const ACTION_LENGTH = 16_000;
const LINE_LENGTH = 200;

/** The start of a text, on one line. */
export function oneLine(text: string, length: number = LINE_LENGTH): string {
  const start = text.trimStart().slice(0, length + 1);
  const line = start.slice(0, length).replace(/\s+/g, " ").trimEnd();
  return start.length > length ? `${line}…` : line;
}

/** The end of a text, where an agent puts its question. */
export function lastWords(text: string, length: number): string {
  const whole = text.trim();
  return whole.length <= length ? whole : `…${whole.slice(-length).replace(/^\S*\s/, "")}`;
}

function cutHunks(hunks: Hunk[]): { hunks: Hunk[]; cut: boolean } {
  let room = ACTION_LENGTH;
  const fits = (line: string): boolean => {
    room -= line.length + 4;
    return room >= 0;
  };
  const kept = hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.filter(fits) }));
  return { hunks: kept.filter(({ lines }) => lines.length > 0), cut: room < 0 };
}

/** Undefined for the kinds that a timeline shows by their title alone. */
export function cutAction(action: Action): Action | undefined {
  const { kind } = action;
  const cut = (text: string): string => cutText(text, ACTION_LENGTH);
  const as = (shortened: Action["kind"]): Action => ({ ...action, kind: shortened });
  switch (kind.case) {
    case "shell": {
      const notes = kind.value.notes.slice(0, 10).map((note) => oneLine(note));
      return as({ ...kind, value: { ...kind.value, command: cut(kind.value.command), notes } });
    }
    case "tool":
      return as({ ...kind, value: { ...kind.value, input: cut(kind.value.input) } });
    case "plan":
      return as({ ...kind, value: { ...kind.value, markdown: cut(kind.value.markdown) } });
    case "fetch":
      return as({ ...kind, value: { ...kind.value, url: cut(kind.value.url) } });
    case "edit": {
      const { hunks, cut: wasCut } = cutHunks(kind.value.hunks);
      const notes = wasCut ? [...kind.value.notes, "The rest of this change was not kept"] : kind.value.notes;
      return as({ ...kind, value: { ...kind.value, hunks, notes } });
    }
    case "read":
      return action;
    default:
      return undefined;
  }
}

export function toolTitle(action: Action, workspace: string): string {
  return oneLine(action.kind.case === "shell" ? action.kind.value.command : titleOf(action, workspace));
}

/** What a request is about, beyond its title. */
export function gistOf(kind: Action["kind"] | undefined): string {
  if (kind?.case === "shell") return oneLine(kind.value.command, 2 * LINE_LENGTH);
  if (kind?.case === "fetch") return oneLine(kind.value.url);
  if (kind?.case === "plan") return oneLine(/[^\s#].*/.exec(kind.value.markdown)?.[0] ?? "");
  return kind?.case === "question" ? oneLine(kind.value.items.map(({ text }) => text).join(" ")) : "";
}
