// Items and requests as rows of a terminal.
import { isAbsolute, relative } from "node:path";
import { describeSteps, PHASE_LABELS, phaseLabel } from "@compa/client/phase-words";
import type { Action, Request } from "@compa/proto/request";
import { type Item, type Phase, Progress, type ToolCall } from "@compa/proto/session";
import { actionText, riskLines } from "../terminal/request-text.ts";
import { type Style, styled } from "../terminal/style.ts";
import { count, inLogicalOrder } from "../terminal/text.ts";
import { Prose } from "./prose.ts";
import { barred, clipped, marked } from "./wrap.ts";

const OUTPUT_LINES = { done: 4, failed: 12 };
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };
const OUTPUT_WIDTH = 300;

function actionRows(action: Action | undefined, workspace: string, columns: number): string[] {
  const lines = actionText(action);
  const kind = action?.kind.case;
  if (kind === "plan") return new Prose().rows(lines.join("\n"), columns);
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
