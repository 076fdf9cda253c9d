import { type RefObject, useEffect, useRef, useState } from "react";

const LOOK_AHEAD = "150% 0px";

interface LazyBox {
  box: RefObject<HTMLDivElement | null>;
  /** Undefined while the box is near the viewport and must be drawn. Otherwise, the room that it last took. */
  emptyHeight: number | undefined;
}

const setters = new WeakMap<Element, (emptyHeight: number | undefined) => void>();
const observers = new WeakMap<Element, IntersectionObserver>();

function report(entries: IntersectionObserverEntry[]): void {
  for (const { target, isIntersecting, boundingClientRect } of entries) {
    setters.get(target)?.(isIntersecting ? undefined : boundingClientRect.height);
  }
}

/** One for all the boxes of a list, since each costs time in every frame. */
function observerOf(root: Element): IntersectionObserver {
  const observer = observers.get(root) ?? new IntersectionObserver(report, { root, rootMargin: LOOK_AHEAD });
  observers.set(root, observer);
  return observer;
}

export function useLazyBox(scroller: RefObject<HTMLElement | null>, guessedHeight: number | undefined): LazyBox {
  const box = useRef<HTMLDivElement>(null);
  const [emptyHeight, setEmptyHeight] = useState(guessedHeight);
  useEffect(() => {
    const [root, element] = [scroller.current, box.current];
    if (!root || !element) return;
    const observer = observerOf(root);
    setters.set(element, setEmptyHeight);
    observer.observe(element);
    return () => observer.unobserve(element);
  }, [scroller]);
  return { box, emptyHeight };
}
