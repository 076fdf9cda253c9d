import type { MessageInitShape } from "@bufbuild/protobuf";
import { type ListItemsResponse, SessionService } from "@compa/proto/session";
import { Lane } from "@compa/tunnel";
import type { Calls } from "./calls.ts";
import { describeError } from "./errors.ts";
import { Published } from "./published.ts";
import type { Stream, Streams } from "./streams.ts";
import { addPage, emptyTimeline, reduceTimeline, type TimelineView } from "./timeline-view.ts";

interface TimelineSource {
  calls: Calls;
  streams: Streams;
  closed(): void;
}

const { listItems, watchTimeline } = SessionService.method;

/** A window on one session's timeline. It follows the newest items while it reaches them, across links. */
export class Timeline {
  readonly #session: string;
  readonly #source: TimelineSource;
  readonly #published: Published<TimelineView>;
  /** The page of a search hit, until it has loaded. */
  #startPage: string | undefined;
  #stream: Stream | undefined;
  #reading = false;
  #paging = false;
  #closed = false;

  constructor(session: string, source: TimelineSource, onChange: (view: TimelineView) => void, page?: string) {
    this.#session = session;
    this.#source = source;
    this.#published = new Published(emptyTimeline, onChange);
    this.#startPage = page;
    this.resume();
  }

  /** Never changed in place. */
  get view(): TimelineView {
    return this.#published.value;
  }

  /** While someone reads further up, nothing that they may be looking at is dropped or replaced. */
  setReading(reading: boolean): void {
    this.#reading = reading;
  }

  /** The stream reopens by itself, but a page that failed does not. */
  relinked(): void {
    if (this.view.problem) this.resume();
  }

  /** Picks up where it was, after a problem. */
  resume(): void {
    this.#stopStream();
    if (this.view.problem) this.#published.set({ ...this.view, problem: undefined });
    if (this.#startPage) void this.#openAt(this.#startPage);
    else this.#follow();
  }

  /** Joins the next page to that end, if there is one and no other is on its way. */
  async load(end: "earlier" | "later"): Promise<void> {
    const edgeNow = () => this.view.items.at(end === "earlier" ? 0 : -1);
    const edge = edgeNow();
    if (!edge || !this.view[end]) return;
    const place = { at: edge.at, order: edge.order };
    await this.#page(end === "earlier" ? { before: place } : { after: place }, (page) =>
      // If the window has moved meanwhile, the page no longer touches it.
      this.view[end] && edgeNow()?.id === edge.id ? addPage(this.view, page, end) : this.view,
    );
  }

  /** Moves the window to the newest items. */
  showNewest(): void {
    this.#reading = false;
    if (!this.view.later && !this.#startPage) return;
    this.#startPage = undefined;
    this.#published.set(emptyTimeline);
    this.#follow();
  }

  close(): void {
    this.#closed = true;
    this.#published.close();
    this.#stopStream();
    this.#source.closed();
  }

  #openAt(start: string): Promise<void> {
    return this.#page({ page: start }, (page) => {
      if (!this.#startPage) return this.view;
      this.#startPage = undefined;
      this.#reading = true;
      return { ...addPage(emptyTimeline, page, "earlier"), later: page.later };
    });
  }

  async #page(
    which: MessageInitShape<typeof listItems.input>,
    join: (page: ListItemsResponse) => TimelineView,
  ): Promise<void> {
    if (this.#paging) return;
    this.#paging = true;
    try {
      this.#published.set(
        join(await this.#source.calls.make(Lane.Bulk, listItems, { ...which, session: this.#session })),
      );
      this.#follow();
    } catch (error) {
      this.#published.set({ ...this.view, problem: describeError(error) });
    } finally {
      this.#paging = false;
    }
  }

  /** Has the stream open exactly while the window reaches the newest item. */
  #follow(): void {
    if (this.view.later) this.#stopStream();
    if (this.view.later || this.#stream || this.#closed) return;
    const input = () => ({ session: this.#session, cursor: this.view.cursor });
    this.#stream = this.#source.streams.open(Lane.Bulk, watchTimeline, input, {
      message: (message) => {
        this.#published.set(reduceTimeline(this.view, message, this.#reading));
        if (message.cursor && !this.view.cursor) this.resume();
      },
      refused: (error) => this.#published.set({ ...this.view, problem: describeError(error) }),
    });
  }

  #stopStream(): void {
    this.#stream?.close();
    this.#stream = undefined;
  }
}
