import { describeError } from "@compa/client";
import type { Hit } from "@compa/proto/session";
import { useCallback, useEffect, useRef, useState } from "react";
import type { App } from "./app.ts";
import { useApp, useComputers, useEach } from "./context.ts";
import { isOnline } from "./link.ts";

const TYPING_PAUSE_MS = 250;

/** What one computer has found. */
interface Found {
  query: string;
  hits: Hit[];
  next: string;
  problem?: string;
}

interface Results {
  /** Newest first. */
  hits: { app: App; hit: Hit }[];
  /** A computer that was asked has not answered yet. */
  awaited: boolean;
  /** There is more to look through, or a failure to try again. */
  more: boolean;
  problem?: string;
}

/**
 * Searches as one types, in one session of this computer or on every computer that is connected. `results` is undefined
 * until the first of this very query are in.
 */
export function useSearch(query: string, session?: string): { results?: Results; loadMore(): void } {
  const own = useApp();
  const computers = useComputers();
  const online = useEach(isOnline);
  const [found, setFound] = useState<Record<string, Found>>({});
  const latest = useRef(query);
  const search = useCallback(
    async (app: App, earlier: Found): Promise<void> => {
      const { query } = earlier;
      const result = await app.link.connection.search(query, session, earlier.next).then(
        ({ hits, nextPage }) => ({ query, hits: [...earlier.hits, ...hits], next: nextPage }),
        (error: unknown) => ({ ...earlier, problem: describeError(error) }),
      );
      if (latest.current === query) setFound((all) => ({ ...all, [app.id]: result }));
    },
    [session],
  );
  useEffect(() => {
    latest.current = query;
    if (!query) return;
    const timer = setTimeout(() => {
      for (const [index, app] of computers.entries()) {
        if (online[index] && (!session || app === own)) void search(app, { query, hits: [], next: "" });
      }
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [computers, online, own, query, session, search]);

  const answers = computers.flatMap((app, index) => {
    const answer = found[app.id];
    return answer?.query === query ? { app, answer, online: online[index] } : [];
  });
  const unfinished = answers.filter(({ answer, online }) => online && (answer.next || answer.problem));
  const results = {
    hits: answers
      .flatMap(({ app, answer }) => answer.hits.map((hit) => ({ app, hit })))
      .sort((a, b) => b.hit.at - a.hit.at),
    awaited: !session && computers.some(({ id }, index) => online[index] && found[id]?.query !== query),
    more: unfinished.length > 0,
    problem: unfinished.find(({ answer }) => answer.problem)?.answer.problem,
  };
  return {
    results: answers.length > 0 ? results : undefined,
    loadMore() {
      for (const { app, answer } of unfinished) void search(app, answer);
    },
  };
}
