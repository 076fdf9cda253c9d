import { describeOutcome, isBusy } from "@compa/client";
import { phaseLabel } from "@compa/client/phase-words";
import { type Action, type Request, State } from "@compa/proto/request";
import { Delivery, type Item, Progress, type Session } from "@compa/proto/session";
import { styled } from "../terminal/style.ts";
import { isFinal, itemDetail } from "../terminal/timeline-text.ts";
import { barred, marked, phaseRow, proseStyle, toolRows } from "./rows.ts";

/** Of a line that is still being written, as much as could be on screen. */
const LIVE_LENGTH = 4000;

interface News {
  /** For the scrollback. */
  rows: string[];
  /** The unfinished line of a reply. */
  live: string[];
}

/** Says of a growing timeline what has not been printed yet. Pending requests are left to the caller. */
export class Transcript {
  /** By item: what of it was last printed. */
  readonly #printed = new Map<string, string>();
  /** The titles of the requests whose cards were printed, until their calls end. */
  readonly #asked = new Set<string>();
  /** By request. A timeline's copy has no action, without which a plan would read as "allowed". */
  readonly #plans = new Map<string, Action>();
  #phase = "";

  cardPrinted({ id, title, action }: Request): void {
    this.#asked.add(title);
    if (action?.kind.case === "plan") this.#plans.set(id, action);
  }

  news(items: readonly Item[], session: Session, columns: number): News {
    const news: News = { rows: [], live: [] };
    const [before, phase] = [this.#phase, isBusy(session) ? phaseLabel(session.phase) : ""];
    this.#phase = phase;
    const last = items.findLast(({ kind }) => kind.case !== "followUp" || kind.value.delivery !== Delivery.QUEUED);
    for (const item of items) {
      // A reply belongs to the phase that it began in.
      const hasEnded = !isBusy(session) || isFinal(item, item === last && (!before || before === phase));
      if (item.kind.case === "reply") this.#reply(item, hasEnded, columns, news);
      else if (hasEnded) news.rows = news.rows.concat(this.#rows(item, session, columns));
    }
    if (phase && phase !== before) news.rows.push("", phaseRow(phase, columns));
    return news;
  }

  #reply({ id, text, fullLength }: Item, hasEnded: boolean, columns: number, news: News): void {
    const printed = this.#printed.get(id);
    const from = printed?.length ?? text.search(/[^\r\n]|$/);
    const end = hasEnded ? text.length : Math.max(from, text.lastIndexOf("\n") + 1);
    if (end > from) {
      const lines = barred(text.slice(from, end).replace(/\r?\n$/, ""), columns, proseStyle);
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
        const done = kind.value.items.filter(
          (todo) => todo.progress === Progress.DONE && this.#isNew(`${id} ${todo.text}`, "done"),
        );
        return done.flatMap((todo) => marked("✓", `Step done: ${todo.text}`, columns, "cyan"));
      }
      case "request": {
        const { request } = kind.value;
        if (!request || request.status?.state === State.PENDING || !this.#isNew(id, "settled")) return [];
        const outcome = `${request.title}: ${describeOutcome({ ...request, action: this.#plans.get(request.id) })} ${itemDetail(item).replaceAll("\n", " ")}`;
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
