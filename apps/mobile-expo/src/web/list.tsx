import { type CSSProperties, Fragment, type ReactNode, type RefObject, useEffect, useRef } from "react";
import type { ListProps } from "../host.ts";
import { useLazyBox } from "./use-lazy-box.ts";

const PAGE_ITEMS = 16;
const GUESSED_ITEM_HEIGHT = 200;

/** The first page is always drawn. Each later one is drawn while it is near the viewport, and is an empty box otherwise. */
export function List<Item>(props: ListProps<Item>): ReactNode {
  const { label, items, keyOf, draw, inverted, reveal, itemHeight = GUESSED_ITEM_HEIGHT, keyboard } = props;
  const scroller = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!reveal) return;
    const page = scroller.current?.children[Math.floor(reveal.index / PAGE_ITEMS)];
    page?.children[reveal.index % PAGE_ITEMS]?.scrollIntoView({ block: reveal.centred ? "center" : "nearest" });
  }, [reveal]);
  const flow: CSSProperties = { display: "flex", flexDirection: inverted ? "column-reverse" : "column" };
  const drawFrom = (start: number): ReactNode =>
    items
      .slice(start, start + PAGE_ITEMS)
      .map((item, index) => <Fragment key={keyOf(item, start + index)}>{draw(item)}</Fragment>);
  const laterStarts = Array.from(
    { length: Math.ceil(items.length / PAGE_ITEMS) - 1 },
    (_, page) => (page + 1) * PAGE_ITEMS,
  );
  const Box = keyboard ? "div" : "section";
  return (
    <Box
      ref={scroller}
      aria-label={label}
      // A keyboard can scroll only what it can focus.
      tabIndex={0}
      className="list"
      onScroll={(event) => props.onScroll?.(event.currentTarget.scrollTop)}
      {...(keyboard && {
        role: keyboard.role,
        "aria-activedescendant": keyboard.activeId,
        onKeyDown(event) {
          if (!event.altKey && !event.ctrlKey && !event.metaKey && keyboard.onKey(event.key)) event.preventDefault();
        },
      })}
      style={{ ...flow, flexGrow: inverted ? 1 : 0 }}
    >
      <div style={flow}>{drawFrom(0)}</div>
      {laterStarts.map((start) => (
        <LazyPage
          key={start}
          scroller={scroller}
          flow={flow}
          guessedHeight={Math.min(PAGE_ITEMS, items.length - start) * itemHeight}
          // The page before a revealed item is drawn too, or its guessed height would later shift the item.
          pinned={reveal !== undefined && reveal.index >= start && reveal.index < start + 2 * PAGE_ITEMS}
          draw={() => drawFrom(start)}
        />
      ))}
    </Box>
  );
}

interface LazyPageProps {
  scroller: RefObject<HTMLElement | null>;
  flow: CSSProperties;
  guessedHeight: number;
  pinned: boolean;
  draw(): ReactNode;
}

function LazyPage({ scroller, flow, guessedHeight, pinned, draw }: LazyPageProps): ReactNode {
  const { box, emptyHeight } = useLazyBox(scroller, guessedHeight);
  return (
    <div ref={box} style={{ ...flow, height: pinned ? undefined : emptyHeight }}>
      {(pinned || emptyHeight === undefined) && draw()}
    </div>
  );
}
