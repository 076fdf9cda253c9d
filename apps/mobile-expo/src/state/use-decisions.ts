import { describeError } from "@compa/client";
import type { Request } from "@compa/proto/request";
import { useCallback, useEffect, useMemo, useState } from "react";
import { useApp, useAppState } from "./context.ts";

interface Pages {
  requests: Request[];
  /** Undefined before the first page, and empty after the last. */
  next?: string;
  loading: boolean;
  problem?: string;
}

/** Past decisions, newest first: the pages fetched so far, with what the feed has settled since. */
export function useDecisions(): Pages & { loadMore(): void } {
  const { link } = useApp();
  const online = useAppState((state) => state.view.link.kind === "online");
  const settled = useAppState((state) => state.view.inbox.settled);
  const [pages, setPages] = useState<Pages>({ requests: [], loading: false });

  const load = useCallback(
    async (page?: string): Promise<void> => {
      setPages((before) => ({ ...before, loading: true, problem: undefined }));
      try {
        const { requests, nextPage } = await link.connection.listDecisions(page);
        setPages((before) => ({ requests: merge(requests, before.requests), next: nextPage, loading: false }));
      } catch (error) {
        setPages((before) => ({ ...before, loading: false, problem: describeError(error) }));
      }
    },
    [link],
  );

  useEffect(() => {
    if (online) void load();
  }, [online, load]);
  // The feed keeps only the last few, so they are taken in as they pass.
  useEffect(() => setPages((before) => ({ ...before, requests: merge(settled, before.requests) })), [settled]);

  return useMemo(() => ({ ...pages, loadMore: () => void load(pages.next) }), [pages, load]);
}

function merge(fresh: readonly Request[], known: readonly Request[]): Request[] {
  const byId = new Map([...known, ...fresh].map((request) => [request.id, request]));
  return [...byId.values()].sort((a, b) => (b.status?.settledAt ?? 0) - (a.status?.settledAt ?? 0));
}
