import { useEvent } from "@tamagui/core";
import { type ReactNode, type RefObject, useLayoutEffect, useRef } from "react";
import type { FeedProps } from "../host.ts";
import { ScrollKeeper } from "./scroll-keeper.ts";
import { useLazyBox } from "./use-lazy-box.ts";

/** Enough to fill a tall window, so that opening and following never show an empty box. */
const DRAWN_AT_ONCE = 24;
const GUESSED_ROW_HEIGHT = 56;

export function Feed<Item>({ label, items, keyOf, draw, live, startAt, ...events }: FeedProps<Item>): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const keeper = useRef<ScrollKeeper>(undefined);
  const onReading = useEvent(events.onReading);
  const onNear = useEvent(events.onNear);
  useLayoutEffect(() => {
    if (!scroller.current || !content.current) return;
    keeper.current = new ScrollKeeper(scroller.current, content.current, { onReading, onNear }, startAt);
    return () => keeper.current?.stop();
  }, [onReading, onNear, startAt]);
  // No hook runs just before a commit, and this only takes a reading.
  keeper.current?.itemsWillChange();
  useLayoutEffect(() => keeper.current?.itemsChanged(live));
  const drawnFrom = live && !keeper.current?.reading ? items.length - DRAWN_AT_ONCE : items.length;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus.
    <section ref={scroller} aria-label={label} tabIndex={0} className="list feed">
      <div ref={content}>
        {items.map((item, index) => (
          <LazyRow
            key={keyOf(item)}
            name={keyOf(item)}
            scroller={scroller}
            keeper={keeper}
            eager={index >= drawnFrom}
            item={item}
            draw={draw}
          />
        ))}
      </div>
    </section>
  );
}

interface LazyRowProps<Item> extends Pick<FeedProps<Item>, "draw"> {
  name: string;
  scroller: RefObject<HTMLElement | null>;
  keeper: RefObject<ScrollKeeper | undefined>;
  eager: boolean;
  item: Item;
}

function LazyRow<Item>({ name, scroller, keeper, eager, item, draw }: LazyRowProps<Item>): ReactNode {
  const { box, emptyHeight } = useLazyBox(scroller, eager ? undefined : GUESSED_ROW_HEIGHT);
  // At once and not at the next frame, so that a tap in between finds what is on screen.
  useLayoutEffect(() => {
    if (emptyHeight === undefined) keeper.current?.settle();
  }, [emptyHeight, keeper]);
  return (
    <div ref={box} data-key={name} style={{ height: emptyHeight }}>
      {emptyHeight === undefined && draw(item)}
    </div>
  );
}
