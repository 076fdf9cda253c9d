// Items and requests as rows of a terminal. Each row of an agent's text starts with a bar, so none can pass for ours.
import { isAbsolute, relative } from "node:path";
import { describeSteps, PHASE_LABELS, phaseLabel } from "@compa/client/phase-words";
import { visibleText } from "@compa/client/visible-text";
import type { Action, Request } from "@compa/proto/request";
import { type Item, type Phase, Progress, type ToolCall } from "@compa/proto/session";
import { wrapAnsi } from "fast-wrap-ansi";
import { actionText, riskLines } from "../terminal/request-text.ts";
import { type Style, styled } from "../terminal/style.ts";
import { count, inLogicalOrder, oneLine } from "../terminal/text.ts";

const OUTPUT_LINES = { done: 4, failed: 12 };
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };
const OUTPUT_WIDTH = 300;

function wrapped(line: string, columns: number, wordWrap = true): string[] {
  return wrapAnsi(line.replaceAll("\t", "    "), columns, { hard: true, trim: false, wordWrap }).split("\n");
}

/** Untrusted text. `styleOf` is given each line. */
export function barred(text: string, columns: number, styleOf?: (line: string) => Style | undefined): string[] {
  return visibleText(text.replaceAll("\r\n", "\n"))
    .split("\n")
    .flatMap((line) =>
      wrapped(line, columns - 5).map((row) => `  ${styled("dim", "│")} ${styled(styleOf?.(line), row)}`),
    );
}

/** A line that we start with `mark`. `text` may be untrusted, and its further rows are indented. */
export function marked(mark: string, text: string, columns: number, style?: Style): string[] {
  return wrapped(oneLine(text), columns - 3).map((row, index) => styled(style, `${index ? " " : mark} ${row}`));
}

export function clipped(text: string, columns: number): string {
  const [first = "", more] = wrapped(oneLine(text), columns - 4, false);
  return more === undefined ? first : `${first}…`;
}

export function proseStyle(line: string): Style | undefined {
  return /^(?:#{1,6} |\*\*)/.test(line) ? "bold" : undefined;
}

function actionRows(action: Action | undefined, workspace: string, columns: number): string[] {
  const lines = actionText(action);
  const kind = action?.kind.case;
  if (kind === "plan") return barred(lines.join("\n"), columns, proseStyle);
  if (kind !== "edit") return barred(lines.join("\n"), columns).map(inLogicalOrder);
  const [path = "", ...diff] = lines;
  const inside = relative(workspace, path);
  return [
    ...barred(inside.startsWith("..") || isAbsolute(inside) ? path : inside, columns, () => "bold"),
    ...barred(diff.join("\n"), columns, (line) => DIFF_STYLES[line.charAt(0)]).map(inLogicalOrder),
  ];
}

export function phaseRow(label: string, columns: number): string {
  return styled("cyan", `── ${label} ${"─".repeat(Math.max(0, Math.min(columns, 72) - label.length - 5))}`);
}

/** The phases with the current one marked, and the step under way. */
export function progressRows(phase: Phase | undefined, columns: number): string[] {
  const [current, steps] = [phaseLabel(phase), describeSteps(phase)];
  if (!current) return [];
  const all = [...PHASE_LABELS.values()].map((label) =>
    label === current ? styled("cyan", `[${label}]`) : styled("dim", label),
  );
  const track = columns < 52 ? styled("cyan", `[${current}]`) : all.join(styled("dim", " › "));
  return [track, ...(steps ? [styled("dim", clipped(steps, columns))] : [])];
}

/** A call that has ended. `wasAsked`: its card has shown the change already. */
export function toolRows(item: Item, tool: ToolCall, workspace: string, wasAsked: boolean, columns: number): string[] {
  const { title, action, progress, pictures } = tool;
  const failed = progress !== Progress.DONE;
  const kind = action?.kind.case;
  const output = item.text.trimEnd().split(/\r?\n/);
  const shown = output.slice(-OUTPUT_LINES[failed ? "failed" : "done"]).map((line) => line.slice(0, OUTPUT_WIDTH));
  const earlier = output.length > shown.length ? [`… ${count(output.length - shown.length, "earlier line")}`] : [];
  const cut = item.fullLength ? ['… and more, which "compa sessions show --full" prints'] : [];
  const showsOutput = item.text.trim() !== "" && (failed || kind === "shell");
  return [
    ...marked(failed ? "✗" : "✓", title, columns, failed ? "red" : "dim"),
    ...(kind === "edit" && !wasAsked && !failed ? actionRows(action, workspace, columns) : []),
    ...(showsOutput ? barred([...earlier, ...shown, ...cut].join("\n"), columns, () => "dim") : []),
    ...(pictures.length > 0 ? [styled("dim", `  ${count(pictures.length, "picture")}, in the app`)] : []),
  ];
}

/** All that is asked. A question's text is shown by whoever takes its answer. */
export function requestRows(request: Request, columns: number): string[] {
  const { title, reason, action, workspace } = request;
  return [
    "",
    ...marked("?", title, columns, "yellow"),
    ...(reason ? marked(" ", `Why: ${reason}`, columns) : []),
    ...(action?.kind.case === "question" ? [] : actionRows(action, workspace, columns)),
    ...riskLines(request).flatMap((line) => marked(" ", line.trim(), columns)),
  ];
}
