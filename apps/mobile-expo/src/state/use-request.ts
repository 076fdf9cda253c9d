import { describeError } from "@compa/client";
import type { Request } from "@compa/proto/request";
import { useEffect, useState } from "react";
import { useApp, useAppState, useOnline } from "./context.ts";

/** One request in any state: from the feed while that has it, else fetched. */
export function useRequest(id: string): { request?: Request; problem?: string } {
  const { link } = useApp();
  const online = useOnline();
  const live = useAppState(
    ({ cards, view }) => cards.find((card) => card.id === id) ?? view.inbox.settled.find((card) => card.id === id),
  );
  const [fetched, setFetched] = useState<{ id: string; request?: Request; problem?: string }>();
  const missing = !live;
  useEffect(() => {
    if (!missing || !online) return;
    link.connection.getRequest(id).then(
      (request) => setFetched({ id, request }),
      (error: unknown) => setFetched({ id, problem: describeError(error) }),
    );
  }, [id, missing, online, link]);
  if (live) return { request: live };
  return fetched?.id === id ? fetched : {};
}
