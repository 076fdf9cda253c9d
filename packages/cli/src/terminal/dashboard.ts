// The live screen as lines of text: a pure function of its state and the terminal's size.
import { describeOutcome, type InboxView } from "@compa/client";
import stringWidth from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";
import type { OfferView } from "../offers.ts";
import { qrLines } from "./qr.ts";
import { requestHeading, requestPreview } from "./request-text.ts";
import type { Size } from "./screen.ts";
import { styled } from "./style.ts";
import { oneLine } from "./text.ts";

export interface Dashboard {
  /** Absent while no code is wanted. */
  offer?: OfferView;
  /** The offer as text to copy, in place of the code. */
  showLink: boolean;
  /** Absent on a screen that only pairs. */
  inbox?: { view: InboxView; linked: boolean };
  notes: string[];
  /** What `q` does. */
  leave: string;
}

const MIN_SIDE_COLUMNS = 22;
const GAP = "  ";

function wrap(paragraphs: string[], columns: number): string[] {
  return paragraphs.flatMap((text) => wrapAnsi(text, columns, { hard: true }).split("\n"));
}

function clip(text: string, columns: number): string {
  if (stringWidth(text) <= columns) return text;
  return `${wrapAnsi(text, columns - 1, { hard: true, wordWrap: false, trim: false }).split("\n")[0]}…`;
}

function offerText(offer: OfferView | undefined): string[] {
  if (offer?.kind === "unavailable") return [styled("bold", "No code to scan"), offer.reason, ""];
  if (offer?.kind !== "open") return [];
  const others = offer.hosts.length > 1 ? ` (${offer.hosts.indexOf(offer.host) + 1} of ${offer.hosts.length})` : "";
  return [styled("bold", "Scan with your phone's camera"), `Address: ${oneLine(offer.host)}${others}`, ""];
}

function keys({ offer, showLink, inbox, leave }: Dashboard): string[] {
  const open = offer?.kind === "open";
  return [
    ...(open && offer.hosts.length > 1 ? ["a  another address"] : []),
    ...(open ? [showLink ? "l  show the code" : "l  show as a link"] : []),
    ...(inbox ? [offer ? "p  hide the code" : "p  pair a phone"] : []),
    `q  ${leave}`,
  ];
}

function inboxText({ view, linked }: NonNullable<Dashboard["inbox"]>, { columns, rows }: Size): string[] {
  if (!linked) return wrap([styled("bold", "The bridge is not running"), 'Start it with "compa restart".'], columns);
  if (!view.loaded) return [styled("bold", "Inbox")];
  const switches = `${view.away ? " (away)" : ""}${view.paused ? " (all agents paused)" : ""}`;
  const heading = `Inbox: ${view.pending.length || "nothing"} waiting${switches}`;
  const shown = view.pending.slice(0, Math.max(0, Math.floor((rows - 2) / 2)));
  const hidden = view.pending.length - shown.length;
  const lines = [
    ...shown.flatMap((request) => [`* ${requestHeading(request)}`, `  ${requestPreview(request)}`]),
    ...(hidden > 0 ? [`and ${hidden} more`] : []),
    ...view.settled.slice(0, 5).map((request) => `- ${oneLine(describeOutcome(request))} ${requestHeading(request)}`),
  ];
  return [styled("bold", heading), ...lines.map((line) => clip(line, columns))];
}

function panel(dashboard: Dashboard, { columns, rows }: Size, extra: string[] = []): string[] {
  const notes = dashboard.notes.flatMap((note) => [note, ""]);
  const top = wrap([...offerText(dashboard.offer), ...extra, ...notes], columns);
  const bottom = ["", ...keys(dashboard)];
  const room = Math.max(0, rows - top.length - bottom.length);
  const inbox = dashboard.inbox ? inboxText(dashboard.inbox, { columns, rows: room }).slice(0, room) : [];
  return [...top, ...inbox, ...bottom];
}

export function renderDashboard(dashboard: Dashboard, size: Size): string[] {
  const { offer, inbox } = dashboard;
  if (inbox && !inbox.linked) return panel({ ...dashboard, offer: undefined }, size);
  if (offer?.kind !== "open") return panel(dashboard, size);
  const code = qrLines(offer.url, size.rows, true);
  const width = stringWidth(code[0] ?? "");
  if (code.length > size.rows || width > size.columns) {
    return panel(dashboard, size, [`The code needs a window of ${width} by ${code.length}. As a link:`, offer.url, ""]);
  }
  if (dashboard.showLink) return panel(dashboard, size, [offer.url, ""]);

  const sideColumns = size.columns - width - GAP.length;
  if (sideColumns < MIN_SIDE_COLUMNS) {
    return [...code, ...panel(dashboard, { columns: size.columns, rows: size.rows - code.length })];
  }
  const side = panel(dashboard, { columns: sideColumns, rows: size.rows });
  return Array.from({ length: size.rows }, (_, row) => (code[row] ?? " ".repeat(width)) + GAP + (side[row] ?? ""));
}
