import { type RefObject, useEffect, useRef, useState } from "react";

const LOOK_AHEAD = "150% 0px";

interface LazyBox {
  box: RefObject<HTMLDivElement | null>;
  /** Undefined while the box is near the viewport and must be drawn. Otherwise, the room that it last took. */
  emptyHeight: number | undefined;
}

export function useLazyBox(scroller: RefObject<HTMLElement | null>, guessedHeight: number | undefined): LazyBox {
  const box = useRef<HTMLDivElement>(null);
  const [emptyHeight, setEmptyHeight] = useState(guessedHeight);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        for (const entry of entries) setEmptyHeight(entry.isIntersecting ? undefined : entry.boundingClientRect.height);
      },
      { root: scroller.current, rootMargin: LOOK_AHEAD },
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, [scroller]);
  return { box, emptyHeight };
}
