import { create } from "@bufbuild/protobuf";
import { ListItemsResponseSchema, WatchTimelineResponseSchema } from "@compa/proto/session";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addPage, emptyTimeline, reduceTimeline, WINDOW_ITEMS } from "../src/timeline-view.ts";

const item = (number, more = {}) => ({ id: `i${number}`, at: number, order: number, text: `text ${number}`, ...more });
const range = (from, to) => Array.from({ length: to - from }, (_, index) => item(from + index));
const update = (items, more = {}) => create(WatchTimelineResponseSchema, { items, cursor: "c", ...more });
const reset = (items, earlier = "") => update(items, { reset: true, earlier });
const page = (items, more = {}) => create(ListItemsResponseSchema, { items, ...more });
const plain = (items) => items.map(({ id, at, order, text }) => ({ id, at, order, text }));
const span = ({ items }) => [items[0].at, items.at(-1).at];

test("a continuation extends its item, and other items keep their identity", () => {
  const before = reduceTimeline(emptyTimeline, reset([item(1), item(2, { text: "Hello wor" })]));
  const parts = [item(2, { text: "world", continuesAt: 6 }), item(2, { text: "!", continuesAt: 11 })];
  const after = reduceTimeline(before, update(parts));
  expect(after.items[1]).toMatchObject({ text: "Hello world!", continuesAt: 0 });
  expect(after.items[0]).toBe(before.items[0]);
  expect(before.items[1].text).toBe("Hello wor");
});

test("a continuation whose start is missing shows nothing wrong, and makes the stream start over", () => {
  const before = reduceTimeline(emptyTimeline, reset([item(1, { text: "He" })]));
  expect(reduceTimeline(before, update([item(1, { text: "world", continuesAt: 6 })]))).toEqual({
    ...before,
    cursor: "",
  });
});

test("a reset replaces the window, but never what someone is reading", () => {
  const view = reduceTimeline(emptyTimeline, reset(range(0, 50)));
  expect(span(reduceTimeline(view, reset(range(40, 90), "more")))).toEqual([40, 89]);
  expect(span(reduceTimeline(view, reset(range(40, 90), "more"), true))).toEqual([0, 89]);
  expect(reduceTimeline(view, reset(range(500, 550), "more"), true)).toMatchObject({ items: view.items, later: true });
});

test("S20: of 100,000 updates a follower keeps the newest, and a reader the ones being read", () => {
  let following = reduceTimeline(emptyTimeline, reset([]));
  let reading = following;
  for (let start = 0; start < 100_000; start += 100) {
    const message = update(range(start, start + 100));
    following = reduceTimeline(following, message);
    reading = reduceTimeline(reading, message, true);
  }
  expect([...span(following), following.earlier]).toEqual([100_000 - WINDOW_ITEMS.following, 99_999, true]);
  expect([...span(reading), reading.later]).toEqual([0, WINDOW_ITEMS.reading - 1, true]);
});

const step = fc.record({
  kind: fc.constantFrom("add", "add", "late", "replace", "append", "move", "reset", "earlier", "earlier", "later"),
  size: fc.integer({ min: 1, max: 250 }),
  pick: fc.nat(),
  reading: fc.boolean(),
});

/** A bridge's timeline and a client's window on it. Each method is one thing that can happen between them. */
class Model {
  all = range(0, 400);
  made = 400;
  view = reduceTimeline(emptyTimeline, this.newest(50));

  newest(size) {
    return reset(this.all.slice(-size), this.all.length > size ? "more" : "");
  }
  send(stored, sent, reading) {
    const ids = new Set(stored.map(({ id }) => id));
    this.all = [...this.all.filter(({ id }) => !ids.has(id)), ...stored].sort(
      (a, b) => a.at - b.at || a.order - b.order,
    );
    this.view = reduceTimeline(this.view, update(sent), reading);
  }
  put(items, reading) {
    this.send(items, items, reading);
  }
  recent(pick) {
    return this.all.at(-1 - (pick % 400));
  }
  add({ size, reading }) {
    this.made += size;
    this.put(range(this.made - size, this.made).reverse(), reading);
  }
  late({ pick, reading }) {
    this.put([item(this.made++, { at: this.recent(pick).at })], reading);
  }
  replace({ pick, reading }) {
    this.put([{ ...this.recent(pick), text: `new ${pick}` }], reading);
  }
  append({ pick, reading }) {
    const old = this.recent(pick);
    this.send([{ ...old, text: `${old.text}🙂` }], [{ ...old, text: "🙂", continuesAt: old.text.length }], reading);
  }
  move({ pick, reading }) {
    if (!this.view.later) this.put([{ ...this.recent(pick), at: this.made++ }], reading);
  }
  reset({ size, reading }) {
    this.view = reduceTimeline(this.view, this.newest(size), reading);
  }
  indexOf({ id }) {
    return this.all.findIndex((stored) => stored.id === id);
  }
  earlier({ size }) {
    const end = this.indexOf(this.view.items[0]);
    const items = this.all.slice(Math.max(0, end - size), end);
    if (this.view.earlier)
      this.view = addPage(this.view, page(items, { earlier: end > size ? "more" : "" }), "earlier");
  }
  later({ size }) {
    const start = this.indexOf(this.view.items.at(-1)) + 1;
    const later = start + size < this.all.length;
    if (this.view.later) this.view = addPage(this.view, page(this.all.slice(start, start + size), { later }), "later");
  }
}

test("whatever happens, the window is a bounded, unbroken and true stretch of the timeline", () => {
  fc.assert(
    fc.property(fc.array(step, { minLength: 10, maxLength: 25 }), (steps) => {
      const model = new Model();
      for (const next of steps) {
        // A window that has left the stream is not told of changes inside it.
        if (model.view.later && ["late", "replace", "append"].includes(next.kind)) continue;
        model[next.kind](next);
        const { items, earlier, later } = model.view;
        if (items.length === 0) return;
        const start = model.indexOf(items[0]);
        expect(JSON.stringify(plain(items))).toBe(JSON.stringify(model.all.slice(start, start + items.length)));
        expect(items.length).toBeLessThanOrEqual(WINDOW_ITEMS.reading);
        if (!earlier) expect(start).toBe(0);
        if (!later) expect(start + items.length).toBe(model.all.length);
      }
    }),
    { seed: 4, numRuns: 60 },
  );
});
