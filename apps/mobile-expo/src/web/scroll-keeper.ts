import type { FeedProps } from "../host.ts";

/** Zoom makes scroll positions fractional. */
const AT_END_PX = 4;
const NEAR_SCREENS = 3;
/** Where a search hit opens, as a part of the viewport's height. */
const START_HEIGHT = 0.25;

type Events = Pick<FeedProps<unknown>, "onReading" | "onNear">;

/** Keeps a feed at its end, or keeps the rows on screen where they are. Browsers' own anchoring is missing from Safari. */
export class ScrollKeeper {
  readonly #scroller: HTMLElement;
  readonly #content: HTMLElement;
  readonly #events: Events;
  readonly #sizes = new ResizeObserver(() => this.settle());
  readonly #stopped = new AbortController();
  /** Held in view until the reader scrolls. */
  #startAt: string | undefined;
  /** The rows on screen, and where they were. There are several in case the first is removed. */
  #anchors: { row: HTMLElement; top: number }[] = [];
  #scrollTop = 0;
  /** The position just before the rows last changed. */
  #scrollTopBefore = 0;
  #live = true;
  reading: boolean;

  constructor(scroller: HTMLElement, content: HTMLElement, events: Events, startAt: string | undefined) {
    this.#scroller = scroller;
    this.#content = content;
    this.#events = events;
    this.#startAt = startAt;
    this.reading = startAt !== undefined;
    this.#sizes.observe(scroller);
    this.#sizes.observe(content);
    const options = { signal: this.#stopped.signal, passive: true, capture: true };
    scroller.addEventListener("scroll", () => this.settle(), options);
    scroller.addEventListener("click", () => this.#holdStill(), options);
  }

  itemsWillChange(): void {
    this.#scrollTopBefore = this.#scroller.scrollTop;
  }

  itemsChanged(live: boolean): void {
    this.#live = live;
    this.settle();
  }

  stop(): void {
    this.#sizes.disconnect();
    this.#stopped.abort();
  }

  /** What a tap unfolds must open below the finger, and not push itself up. */
  #holdStill(): void {
    this.#startAt = undefined;
    this.reading = true;
  }

  /** Puts the position right after any change. */
  settle(): void {
    const scroller = this.#scroller;
    const end = scroller.scrollHeight - scroller.clientHeight;
    // When content shrinks, the browser pulls the position back. That is not the reader scrolling.
    const pulledBack = this.#scrollTopBefore > end && scroller.scrollTop > end - 1;
    const scrolled = (pulledBack ? this.#scrollTopBefore : scroller.scrollTop) - this.#scrollTop;
    if (Math.abs(scrolled) > 1) this.#startAt = undefined;
    const following = this.#live && !this.reading && scrolled > -1;
    const wanted = following ? end : (this.#startPosition() ?? this.#scrollTop + scrolled + this.#drift());
    // Setting it needlessly would stop a fling.
    if (Math.abs(wanted - scroller.scrollTop) >= 1) scroller.scrollTop = wanted;
    this.#remember();
    this.reading = !this.#live || end - this.#scrollTop > AT_END_PX;
    this.#events.onReading(this.reading);
    const near = NEAR_SCREENS * scroller.clientHeight;
    if (end - this.#scrollTop < near && !this.#live) this.#events.onNear("later");
    else if (this.#scrollTop < near) this.#events.onNear("earlier");
  }

  #startPosition(): number | undefined {
    const row = this.#startAt && this.#content.querySelector<HTMLElement>(`[data-key="${CSS.escape(this.#startAt)}"]`);
    return row ? row.offsetTop - START_HEIGHT * this.#scroller.clientHeight : undefined;
  }

  #drift(): number {
    const anchor = this.#anchors.find(({ row }) => row.isConnected);
    return anchor ? anchor.row.offsetTop - anchor.top : 0;
  }

  /** This runs several times in a frame, so it measures few rows. */
  #rowsBetween(top: number, bottom: number): HTMLElement[] {
    const rows = this.#content.children;
    let [first, past] = [0, rows.length];
    while (past - first > 1) {
      const middle = Math.floor((first + past) / 2);
      const row = rows[middle];
      if (row instanceof HTMLElement && row.offsetTop <= top) first = middle;
      else past = middle;
    }
    const found: HTMLElement[] = [];
    for (
      let row = rows.item(first);
      row instanceof HTMLElement && row.offsetTop < bottom;
      row = row.nextElementSibling
    ) {
      found.push(row);
    }
    return found;
  }

  #remember(): void {
    const { scrollTop, clientHeight } = this.#scroller;
    const shown = this.#rowsBetween(scrollTop, scrollTop + clientHeight);
    // A row that is not drawn yet is about to change its height, so it comes last.
    shown.sort((a, b) => b.childElementCount - a.childElementCount);
    this.#anchors = shown.map((row) => ({ row, top: row.offsetTop }));
    this.#scrollTop = scrollTop;
    this.#scrollTopBefore = scrollTop;
  }
}
