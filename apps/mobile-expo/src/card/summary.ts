import { visibleText } from "@compa/client";
import { Effect, type Option, type Request } from "@compa/proto/request";
import { actionLines, type CodeLine, safeEnd } from "./code-lines.ts";

import { openingWords } from "./markdown-blocks.ts";

export interface Fact {
  label: string;
  value: string;
  /** The one thing to check, such as the host of a URL. */
  key?: boolean;
  /** Our own words, which need no monospacing. */
  plain?: boolean;
}

/** What fits on an inbox card. */
export interface Preview {
  lines: CodeLine[];
  linesCut: boolean;
  /** Nothing is left out, so it may be answered unopened. */
  whole: boolean;
}

// A 390-point screen holds about this many monospaced characters in a card.
const COLUMNS = 34;
const PREVIEW_ROWS = 10;
const SHORT_TEXT = 200;

export function clip(text: string, length: number = SHORT_TEXT): string {
  const short = text.slice(0, safeEnd(text, length)).split("\n", 4).join("\n");
  return short.length < text.length ? `${short}…` : text;
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** For a row in a list. */
export function oneLine(text: string): string {
  return visibleText(clip(text).replaceAll(/\s*\n\s*/g, " · "));
}

/** Drops Markdown's stars around bold words, and leaves those of a pattern of paths. */
export function withoutBold(text: string): string {
  return text.replaceAll(/(^|\s)\*\*([^\s*/][^*]*)\*\*/g, "$1$2");
}

/** A worktree's own folder is named after its branch, and lies in one named after its repository. */
const WORKTREE = /[\\/]compa-work[\\/]worktrees[\\/]([^\\/]+)[\\/][^\\/]+$/;

export function projectName({ workspace }: { workspace: string }): string {
  const repository = WORKTREE.exec(workspace)?.[1];
  if (repository) return `${repository} worktree`;
  return workspace.split(/[\\/]/).findLast((part) => part !== "") ?? (workspace || "No project");
}

function hostOf(url: string): string {
  try {
    return new URL(url).host || "None";
  } catch {
    return "Not a valid address";
  }
}

/** A path from the project's folder if it is plainly inside it, and otherwise as it came. */
function shortPath(path: string, workspace: string): string {
  const inside = workspace && path.startsWith(workspace) && /^[\\/]./.test(path.slice(workspace.length));
  return inside && !path.includes("..") ? path.slice(workspace.length + 1) : path;
}

export function factsOf({ action, workspace, title }: Request): Fact[] {
  const kind = action?.kind;
  switch (kind?.case) {
    case "shell":
      return kind.value.cwd && kind.value.cwd !== workspace ? [{ label: "Runs in", value: kind.value.cwd }] : [];
    case "edit":
    case "read": {
      const value = shortPath(kind.value.path, workspace);
      const others = kind.case === "edit" ? kind.value.otherPaths.map((path) => shortPath(path, workspace)) : [];
      const also = others.length > 0 ? [{ label: "Also", value: others.join("\n") }] : [];
      if (kind.case === "edit" && kind.value.createsFile) return [{ label: "New file", value }, ...also];
      // A title such as "Edit src/price.js" has said it already.
      return title.slice(title.indexOf(" ") + 1) === value ? also : [{ label: "File", value }, ...also];
    }
    case "fetch":
      return [
        { label: "Host", value: hostOf(kind.value.url), key: true },
        { label: "Address", value: kind.value.url },
      ];
    case "tool":
      return [
        { label: "Tool", value: kind.value.name },
        { label: "Server", value: kind.value.server },
      ].filter((fact) => fact.value !== "");
    default:
      return [];
  }
}

export function notesOf({ action }: Pick<Request, "action">): string[] {
  return action?.kind.case === "shell" || action?.kind.case === "edit" ? action.kind.value.notes : [];
}

/** The action in a line or two of text, for a row in a list. */
export function gist({ action, workspace }: Request): string {
  const kind = action?.kind;
  switch (kind?.case) {
    case "shell":
      return kind.value.command;
    case "edit":
    case "read":
      return shortPath(kind.value.path, workspace);
    case "fetch":
      return kind.value.url;
    case "tool":
      return kind.value.name;
    case "question":
      return kind.value.items.map((question) => question.text).join("\n");
    case "plan":
      return openingWords(kind.value.markdown.slice(0, 2 * SHORT_TEXT));
    default:
      return "";
  }
}

/** The two main buttons, and the options that are left for a menu. */
export function arrangeOptions({ options }: Request): { yes?: Option; no?: Option; others: Option[] } {
  const yes = options.find(({ effect }) => effect === Effect.ALLOW || effect === Effect.REPLY);
  const no = options.find(({ effect }) => effect === Effect.DENY);
  const others = options.filter((option) => option !== yes && option !== no && option.effect !== Effect.CHOOSE);
  return { yes, no, others };
}

function firstLines(request: Request, most: number): Omit<Preview, "whole"> {
  const lines: CodeLine[] = [];
  let rows = most;
  for (const line of actionLines(request.action)) {
    const start = line.text.slice(0, rows * COLUMNS + 1);
    const needed = Math.ceil(visibleText(start).length / COLUMNS) || 1;
    if (needed > rows) {
      if (rows > 0) lines.push({ ...line, text: clip(line.text, Math.floor((start.length * rows) / needed / 2)) });
      return { lines: lines.slice(0, most / 2), linesCut: true };
    }
    lines.push(line);
    rows -= needed;
  }
  return { lines, linesCut: false };
}

export function previewOf(request: Request, rows: number = PREVIEW_ROWS): Preview {
  const first = firstLines(request, rows);
  const kind = request.action?.kind.case;
  const { yes, no } = arrangeOptions(request);
  const texts = [request.title, request.reason, ...notesOf(request), ...factsOf(request).map((fact) => fact.value)];
  const simple = kind !== undefined && kind !== "question" && kind !== "plan" && !yes?.detail && !no?.detail;
  return { ...first, whole: simple && !first.linesCut && texts.every((text) => clip(text) === text) };
}
