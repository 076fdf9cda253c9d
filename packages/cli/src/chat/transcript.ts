import { describeOutcome, isBusy } from "@compa/client";
import { PHASE_LABELS, phaseLabel } from "@compa/client/phase-words";
import { type Request, State } from "@compa/proto/request";
import { AgentProcess, Delivery, type Item, Progress, type Session } from "@compa/proto/session";
import { styled } from "../terminal/style.ts";
import { isFinal, itemDetail } from "../terminal/timeline-text.ts";
import { Prose } from "./prose.ts";
import { phaseRow, toolRows } from "./rows.ts";
import { barred, marked } from "./wrap.ts";

/** Of a line that is still being written, as much as could be on screen. */
const LIVE_LENGTH = 4000;
const [FIRST_PHASE] = PHASE_LABELS.values();

interface News {
  /** For the scrollback. */
  rows: string[];
  /** The unfinished line of a reply. */
  live: string[];
}

function isDelivered({ kind }: Item): boolean {
  return kind.case === "followUp" && kind.value.delivery !== Delivery.QUEUED;
}

/** A timeline has a call before its request, and the steps before both. They end the other way round. */
function inOrderOfEnding(items: readonly Item[]): Item[] {
  const ordered: Item[] = [];
  for (const item of items) {
    if (item.kind.case === "request" && ordered.at(-1)?.kind.case === "tool") ordered.splice(-1, 0, item);
    else if (item.kind.case !== "todos") ordered.push(item);
  }
  const steps = items.findLast(({ kind }) => kind.case === "todos");
  const place = ordered.findLastIndex(({ kind }) => kind.case === "tool") + 1;
  if (steps) ordered.splice(place, 0, steps);
  return ordered;
}

/** Says of a growing timeline what has not been printed yet. Pending requests are left to the caller. */
export class Transcript {
  /** By item: what of it was last printed. */
  readonly #printed = new Map<string, string>();
  /** The titles of the requests whose cards were printed, until their calls end. */
  readonly #asked = new Set<string>();
  /** The ids of those requests, whose outcomes need not name them again. */
  readonly #carded = new Set<string>();
  /** By reply. */
  readonly #prose = new Map<string, Prose>();
  /** Of the newest list, which a turn that goes on with the same plan repeats. */
  #stepsDone = new Set<string>();
  #phase = "";

  cardPrinted({ id, title }: Request): void {
    this.#carded.add(id);
    this.#asked.add(title);
  }

  news(items: readonly Item[], session: Session, columns: number): News {
    const news: News = { rows: [], live: [] };
    // While it starts again, the phase is still that of the turn that was cut off.
    const isInTurn = isBusy(session) && session.driven?.process !== AgentProcess.STARTING;
    const [before, phase] = [this.#phase, isInTurn ? phaseLabel(session.phase) : ""];
    this.#phase = phase;
    const last = items.findLast(({ kind }) => kind.case !== "followUp" || kind.value.delivery !== Delivery.QUEUED);
    const heading = phase && phase !== before ? ["", phaseRow(phase, columns)] : [];
    // What a turn says first often comes in the same frame as its phase.
    const opening = !before && (phase === FIRST_PHASE || this.#printed.size > 0) && items.findLast(isDelivered);
    for (const item of inOrderOfEnding(items)) {
      // A reply belongs to the phase that it began in.
      const hasEnded = !isBusy(session) || isFinal(item, item === last && (!before || before === phase));
      if (item.kind.case === "reply") this.#reply(item, hasEnded, columns, news);
      else if (hasEnded) news.rows = news.rows.concat(this.#rows(item, session, columns));
      if (item === opening) news.rows.push(...heading.splice(0));
    }
    news.rows.push(...heading);
    return news;
  }

  #reply({ id, text, fullLength }: Item, hasEnded: boolean, columns: number, news: News): void {
    const printed = this.#printed.get(id);
    const from = printed?.length ?? text.search(/[^\r\n]|$/);
    const end = hasEnded ? text.length : Math.max(from, text.lastIndexOf("\n") + 1);
    if (end > from) {
      const prose = this.#prose.get(id) ?? new Prose();
      this.#prose.set(id, prose);
      const lines = prose.rows(text.slice(from, end).replace(/\r?\n$/, ""), columns);
      news.rows = news.rows.concat(printed === undefined ? [""] : [], lines);
      this.#printed.set(id, text.slice(0, end));
    }
    if (end < text.length) news.live = barred(text.slice(end).slice(-LIVE_LENGTH), columns);
    if (hasEnded && fullLength && this.#isNew(`cut:${id}`, "cut"))
      news.rows.push(styled("dim", '  It is cut here. "compa sessions show --full" prints all.'));
  }

  #isNew(id: string, state: string): boolean {
    if (this.#printed.get(id) === state) return false;
    this.#printed.set(id, state);
    return true;
  }

  #rows(item: Item, { workspace }: Session, columns: number): string[] {
    const { id, kind, text } = item;
    switch (kind.case) {
      case "tool":
        if (!this.#isNew(id, "ended") || kind.value.action?.kind.case === "plan") return [];
        return toolRows(item, kind.value, workspace, this.#asked.delete(kind.value.title), columns);
      case "todos": {
        const before = this.#stepsDone;
        const done = kind.value.items.flatMap((todo) => (todo.progress === Progress.DONE ? todo.text : []));
        this.#stepsDone = new Set(done);
        return done.flatMap((step) => (before.has(step) ? [] : marked("✓", `Step done: ${step}`, columns, "cyan")));
      }
      case "request": {
        const { request } = kind.value;
        if (!request || request.status?.state === State.PENDING || !this.#isNew(id, "settled")) return [];
        const title = this.#carded.has(request.id) ? "" : `${request.title}: `;
        const outcome = `${title}${describeOutcome(request)} ${itemDetail(item).replaceAll("\n", " ")}`;
        return marked("·", outcome.trim(), columns, "dim");
      }
      case "followUp": {
        const { delivery, reason } = kind.value;
        if (delivery === Delivery.QUEUED || !this.#isNew(id, String(delivery))) return [];
        const said = text.split("\n").flatMap((line) => marked(">", line, columns, "bold"));
        return ["", ...said, ...(reason ? marked("!", `Not delivered. ${reason}`, columns, "red") : [])];
      }
      default: {
        if (!this.#isNew(id, text)) return [];
        const problem = kind.case === "notice" && kind.value.problem;
        return text.split("\n").flatMap((line) => marked(problem ? "!" : "·", line, columns, problem ? "red" : "dim"));
      }
    }
  }
}
