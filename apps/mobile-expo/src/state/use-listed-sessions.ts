import type { Session } from "@compa/proto/session";
import { useState } from "react";
import type { App } from "./app.ts";
import { useComputers, useEach } from "./context.ts";

interface Listed {
  id: string;
  /** Its computer and workspace. */
  group: string;
  app: App;
  session: Session;
}

/** By workspace, the most recent first. The order is kept while the list is open, so that busy rows do not trade places. */
function useGroups(list: readonly Listed[]): Listed[] {
  const [order, setOrder] = useState<readonly string[]>([]);
  const placed = new Set(order);
  const added = list.filter(({ id }) => !placed.has(id)).sort((a, b) => b.session.updatedAt - a.session.updatedAt);
  if (added.length > 0) setOrder([...added.map(({ id }) => id), ...order]);
  const byId = new Map(list.map((listed) => [listed.id, listed]));
  const groups = new Map<string, Listed[]>();
  for (const listed of order.flatMap((id) => byId.get(id) ?? [])) {
    groups.set(listed.group, [...(groups.get(listed.group) ?? []), listed]);
  }
  return [...groups.values()].flat();
}

/** Every computer's sessions. `first` marks the start of a workspace. */
export function useListedSessions(): (Listed & { first: boolean })[] {
  const views = useEach(({ view }) => view.sessions);
  const listed = useGroups(
    useComputers().flatMap((app, index) =>
      (views[index]?.problem ? [] : (views[index]?.list ?? [])).map((session) => ({
        id: `${app.id} ${session.id}`,
        group: `${app.id} ${session.workspace}`,
        app,
        session,
      })),
    ),
  );
  return listed.map((row, index) => ({ ...row, first: listed[index - 1]?.group !== row.group }));
}
