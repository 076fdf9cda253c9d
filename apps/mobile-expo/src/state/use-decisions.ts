import { describeError } from "@compa/client";
import type { Request } from "@compa/proto/request";
import { useCallback, useEffect, useMemo, useState } from "react";
import type { App } from "./app.ts";
import { useComputers, useEach } from "./context.ts";
import { isOnline } from "./link.ts";
import type { Card } from "./one-inbox.ts";

interface Pages {
  requests: Request[];
  /** Undefined before the first page, and empty after the last. */
  next?: string;
  loading?: boolean;
  problem?: string;
}

interface Decisions {
  rows: Card<App>[];
  /** Some computer has answered. */
  loaded: boolean;
  /** A computer that is connected has older ones. */
  more: boolean;
  loading: boolean;
  problem?: string;
  loadMore(): void;
}

const NONE: Pages = { requests: [] };

const settledAt = (request: Request | undefined): number => request?.status?.settledAt ?? 0;

/** Every computer's past decisions, newest first: the pages fetched so far, with what the feeds have settled since. */
export function useDecisions(): Decisions {
  const computers = useComputers();
  const online = useEach(isOnline);
  const settled = useEach(({ view }) => view.inbox.settled);
  const [pages, setPages] = useState<Record<string, Pages>>({});

  const change = useCallback(({ id }: App, fresh: readonly Request[], rest: Partial<Pages> = {}): void => {
    setPages((all) => ({ ...all, [id]: { ...all[id], ...rest, requests: merge(fresh, (all[id] ?? NONE).requests) } }));
  }, []);
  const load = useCallback(
    async (app: App, page?: string): Promise<void> => {
      change(app, [], { loading: true, problem: undefined });
      try {
        const { requests, nextPage } = await app.link.connection.listDecisions(page);
        change(app, requests, { next: nextPage, loading: false });
      } catch (error) {
        change(app, [], { loading: false, problem: describeError(error) });
      }
    },
    [change],
  );

  useEffect(() => {
    for (const [index, app] of computers.entries()) if (online[index]) void load(app);
  }, [computers, online, load]);
  // A feed keeps only the last few, so they are taken in as they pass.
  useEffect(() => {
    for (const [index, app] of computers.entries()) change(app, settled[index] ?? []);
  }, [computers, settled, change]);

  return useMemo(() => {
    const all = computers.map((app) => ({ app, ...(pages[app.id] ?? NONE) }));
    const unfinished = all.filter(({ next, problem }, index) => online[index] && (next || problem));
    // Further back than this, one computer's decisions would be missing between another's.
    const wholeSince = Math.max(
      0,
      ...unfinished.map(({ requests, problem }) => (problem ? 0 : settledAt(requests.at(-1)))),
    );
    return {
      rows: all
        .flatMap(({ app, requests }) => requests.map((request) => ({ app, request })))
        .filter(({ request }) => settledAt(request) >= wholeSince)
        .sort((a, b) => settledAt(b.request) - settledAt(a.request)),
      loaded: all.some(({ next }) => next !== undefined),
      more: unfinished.length > 0,
      loading: unfinished.every(({ loading }) => loading),
      problem: unfinished.find(({ problem }) => problem)?.problem,
      loadMore() {
        for (const { app, next, loading } of unfinished) if (!loading) void load(app, next);
      },
    };
  }, [computers, online, pages, load]);
}

function merge(fresh: readonly Request[], known: readonly Request[]): Request[] {
  const byId = new Map([...known, ...fresh].map((request) => [request.id, request]));
  return [...byId.values()].sort((a, b) => settledAt(b) - settledAt(a));
}
