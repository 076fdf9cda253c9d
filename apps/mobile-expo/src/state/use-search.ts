import { describeError } from "@compa/client";
import type { Hit } from "@compa/proto/session";
import { useEffect, useState } from "react";
import { useApp, useAppState } from "./context.ts";

const TYPING_PAUSE_MS = 250;

interface Results {
  /** What they are the results of. */
  query: string;
  hits: Hit[];
  next: string;
  problem?: string;
}

/** Searches as one types. `results` is undefined until those of this very query are in. */
export function useSearch(query: string, session?: string): { results?: Results; loadMore(): void } {
  const { link } = useApp();
  const online = useAppState((state) => state.view.link.kind === "online");
  const [results, setResults] = useState<Results>();
  const [more, setMore] = useState<Results>();
  useEffect(() => {
    if (!query || !online) return;
    const earlier = more?.query === query ? more : { query, hits: [], next: "" };
    let wanted = true;
    const search = async (): Promise<void> => {
      const found = await link.connection.search(query, session, earlier.next).then(
        ({ hits, nextPage }) => ({ query, hits: [...earlier.hits, ...hits], next: nextPage }),
        (error: unknown) => ({ ...earlier, problem: describeError(error) }),
      );
      if (wanted) setResults(found);
    };
    const timer = setTimeout(search, earlier.next ? 0 : TYPING_PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [link, online, query, session, more]);
  return { results: results?.query === query ? results : undefined, loadMore: () => setMore(results) };
}
