import type { Item, ListItemsResponse, WatchTimelineResponse } from "@compa/proto/session";

/** How many items a window holds. A reader gets more, so that new items do not push out those on screen. */
export const WINDOW_ITEMS = { following: 300, reading: 600 };

/** An unbroken stretch of a session's items. */
export interface TimelineView {
  /** Oldest first. */
  items: readonly Item[];
  loaded: boolean;
  /** There are items before these. */
  earlier: boolean;
  /** There are items after these, so the stream does not apply. */
  later: boolean;
  /** Where to resume the stream. Empty if it must start over. */
  cursor: string;
  /** Why the last load failed. */
  problem?: string;
}

export const emptyTimeline: TimelineView = { items: [], loaded: false, earlier: false, later: false, cursor: "" };

function byPlace(a: Item, b: Item): number {
  return a.at - b.at || a.order - b.order;
}

function merge(items: readonly Item[], changed: ReadonlyMap<string, Item>): Item[] {
  return [...items.filter(({ id }) => !changed.has(id)), ...changed.values()].sort(byPlace);
}

function keepNewest(view: TimelineView, count: number): TimelineView {
  return view.items.length > count ? { ...view, items: view.items.slice(-count), earlier: true } : view;
}

function keepOldest(view: TimelineView, count: number): TimelineView {
  return view.items.length > count ? { ...view, items: view.items.slice(0, count), later: true, cursor: "" } : view;
}

/** What is left of the window at a reset. A reader keeps the part before the new items, and stays put if there is a gap. */
function startOver(view: TimelineView, { items: [first], earlier }: WatchTimelineResponse, reading: boolean) {
  if (!reading || !first || !earlier || view.items.length === 0) return { ...emptyTimeline, earlier: earlier !== "" };
  const before = view.items.filter((item) => byPlace(item, first) < 0);
  if (before.length === view.items.length) return { ...view, later: true, cursor: "" };
  return { ...view, items: before, earlier: view.earlier || before.length === 0 };
}

/**
 * The window after one message of the stream. Pure; items that did not change keep their identity. Past its size it
 * drops the oldest items, or the newest while someone is `reading` further up.
 */
export function reduceTimeline(previous: TimelineView, message: WatchTimelineResponse, reading = false): TimelineView {
  const view = message.reset ? startOver(previous, message, reading) : previous;
  if (view.later) return view;
  const edge = view.earlier ? view.items[0] : undefined;
  const outside = (item: Item): boolean => edge !== undefined && byPlace(item, edge) < 0;
  const changed = new Map<string, Item>();
  for (const item of message.items) {
    if (item.continuesAt === 0 || outside(item)) changed.set(item.id, item);
    else {
      const start = (changed.get(item.id) ?? view.items.findLast(({ id }) => id === item.id))?.text ?? "";
      if (start.length < item.continuesAt) return { ...view, cursor: "" };
      changed.set(item.id, { ...item, text: start.slice(0, item.continuesAt) + item.text, continuesAt: 0 });
    }
  }
  const items = merge(view.items, changed).filter((item) => !outside(item));
  const next = { items, loaded: true, earlier: view.earlier, later: false, cursor: message.cursor };
  return reading ? keepOldest(next, WINDOW_ITEMS.reading) : keepNewest(next, WINDOW_ITEMS.following);
}

/** The window with a page of `ListItems` joined to one end. The stream's copy of an item is the fresher. */
export function addPage(view: TimelineView, page: ListItemsResponse, end: "earlier" | "later"): TimelineView {
  const items = merge(page.items, new Map(view.items.map((item) => [item.id, item])));
  const next = { ...view, items, loaded: true, problem: undefined };
  if (end === "earlier") return keepOldest({ ...next, earlier: page.earlier !== "" }, WINDOW_ITEMS.reading);
  return keepNewest({ ...next, later: page.later }, WINDOW_ITEMS.following + page.items.length);
}

/** The request after it says the same, and the call would call a plan that was sent back "failed". */
export function isAskedPlan({ kind }: Item, next: Item | undefined): boolean {
  const asked = next?.kind.case === "request" ? next.kind.value.request?.action : undefined;
  return kind.case === "tool" && kind.value.action?.kind.case === "plan" && asked?.kind.case === "plan";
}
