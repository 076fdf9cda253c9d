import { WorkspaceService } from "@compa/proto/workspace";
import { useMemo } from "react";
import { useApp } from "../state/context.ts";
import { useAsTyped } from "./use-as-typed.ts";

const NONE: string[] = [];

/** The paths whose names best fit a query, as it is typed. With no workspace or no query, nothing is asked. */
export function useFoundFiles(workspace: string | undefined, query: string | undefined): string[] {
  const app = useApp();
  const load = useMemo(() => {
    if (!workspace || query === undefined) return undefined;
    return (signal: AbortSignal) =>
      app.link.connection.call(WorkspaceService.method.findFiles, { workspace, query }, "bulk", signal);
  }, [app, workspace, query]);
  return useAsTyped(load).value?.paths ?? NONE;
}
