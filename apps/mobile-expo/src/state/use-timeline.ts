import { emptyTimeline, type Timeline, type TimelineView } from "@compa/client";
import { useEffect, useState } from "react";
import { useApp, useAppState } from "./context.ts";

/** However fast an agent writes, the screen is drawn no more often than this. */
const DRAW_GAP_MS = 60;

/** A session's timeline, from its newest items or from a search hit's `page`. */
export function useTimeline(
  session: string,
  page?: string,
): { view: TimelineView; timeline?: Timeline; jumpToNewest(): void } {
  const { link } = useApp();
  // Set by each new connection's first link, and unset when that connection is replaced.
  const linked = useAppState(({ view }) => view.device !== undefined);
  const [timeline, setTimeline] = useState<Timeline>();
  const [view, setView] = useState(emptyTimeline);
  useEffect(() => {
    if (!linked) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let drawn = emptyTimeline;
    const draw = (): void => {
      timer = drawn === watched.view ? undefined : setTimeout(draw, DRAW_GAP_MS);
      drawn = watched.view;
      setView(drawn);
    };
    const watched = link.connection.watchTimeline(session, () => timer ?? draw(), page);
    setTimeline(watched);
    return () => {
      clearTimeout(timer);
      watched.close();
    };
  }, [link, linked, session, page]);
  // Drawn with no gap, or the feed that a jump starts would open on the window that it leaves.
  const jumpToNewest = (): void => {
    timeline?.showNewest();
    if (timeline) setView(timeline.view);
  };
  return { view, timeline, jumpToNewest };
}
