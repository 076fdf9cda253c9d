import { describeOutcome, isBusy } from "@compa/client";
import { phaseLabel } from "@compa/client/phase-words";
import { type Request, State } from "@compa/proto/request";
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
  #phase = "";

  cardPrinted({ title }: Request): void {
    this.#asked.add(title);
  }

  news(items: readonly Item[], session: Session, columns: number): News {
    const news: News = { rows: [], live: [] };
    const last = items.findLast(({ kind }) => kind.case !== "followUp" || kind.value.delivery !== Delivery.QUEUED);
    for (const item of items) {
      const hasEnded = !isBusy(session) || isFinal(item, item === last);
      if (item.kind.case === "reply") this.#reply(item, hasEnded, columns, news);
      else if (hasEnded) news.rows = news.rows.concat(this.#rows(item, session, columns));
    }
    return news;
  }

  /** A rule across the screen, if the phase is a new one. */
  phase({ phase }: Session, columns: number): string[] {
    const [before, label] = [this.#phase, phaseLabel(phase)];
    this.#phase = label;
    return label && label !== before ? ["", phaseRow(phase, columns)] : [];
  }

  #reply({ id, text, fullLength }: Item, hasEnded: boolean, columns: number, news: News): void {
    const from = this.#printed.get(id)?.length ?? 0;
    const end = hasEnded ? text.length : Math.max(from, text.lastIndexOf("\n") + 1);
    if (end > from) {
      const lines = barred(text.slice(from, end).replace(/\r?\n$/, ""), columns, proseStyle);
      news.rows = news.rows.concat(from === 0 ? [""] : [], lines);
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
        // The foot shows each step as it comes, so the list is printed only when one has been finished.
        const state = kind.value.items.map((todo) => `${todo.progress === Progress.DONE} ${todo.text}`).join();
        const isUntouched = kind.value.items.every(({ progress }) => progress === Progress.PENDING);
        return !isUntouched && this.#isNew(id, state) ? barred(itemDetail(item), columns, () => "cyan") : [];
      }
      case "request": {
        const { request } = kind.value;
        if (!request || request.status?.state === State.PENDING || !this.#isNew(id, "settled")) return [];
        const outcome = `${request.title}: ${describeOutcome(request)} ${itemDetail(item).replaceAll("\n", " ")}`;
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
