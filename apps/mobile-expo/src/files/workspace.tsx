import { visibleText } from "@compa/client";
import type { ReactNode } from "react";
import type { Navigation } from "../navigation.ts";
import { useAppState } from "../state/context.ts";
import { CentredMessage } from "../ui/message.tsx";
import { useCannot } from "../ui/scope.ts";

export interface WorkspaceProps {
  workspace: string;
  navigation: Pick<Navigation, "open">;
}

/** A path's last part and what comes before it, with hidden characters spelled out. */
export function splitPath(path: string): { name: string; folder: string } {
  const shown = visibleText(path).replaceAll("\n", "↵");
  const slash = shown.lastIndexOf("/");
  return { name: shown.slice(slash + 1), folder: shown.slice(0, Math.max(slash, 0)) };
}

/** Changes when an agent there starts, stops or waits, which is when its files are worth fetching again. */
export function useAgentsMark(workspace: string): string {
  return useAppState(({ view }) =>
    view.sessions.list
      .filter((session) => session.workspace === workspace)
      .map(({ id, state }) => `${id} ${state}`)
      .sort()
      .join(),
  );
}

export function IfFilesAllowed({ children }: { children: ReactNode }): ReactNode {
  const cannot = useCannot("open files");
  return cannot ? <CentredMessage icon="eye" title="Not on this device" advice={cannot} /> : children;
}
