import { type ReadFileResponse, WorkspaceService } from "@compa/proto/workspace";
import { useCallback, useRef, useState } from "react";
import { useApp } from "../state/context.ts";
import { type Fetched, useFetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { useAgentsMark } from "./workspace.tsx";

/** Browsers cannot lay out a list that is much longer. */
const MAX_SHOWN_BYTES = 8 * 1024 * 1024;

export interface OpenFile extends Fetched<ReadFileResponse> {
  /** Adds the next page to the value's text, or all as far as a line. Missing if none can be added. */
  loadMore?(line?: number): void;
}

function hasMore({ nextOffset }: ReadFileResponse): boolean {
  return nextOffset > 0 && nextOffset < MAX_SHOWN_BYTES;
}

function wholeLines(text: string): number {
  return text.split("\n").length - 1;
}

/** A file, as far as it has been asked for. It is the same object for as long as the file has not changed. */
export function useFile(workspace: string, path: string): OpenFile {
  const app = useApp();
  const [through, setThrough] = useState({ offset: 0, line: 0 });
  const held = useRef<ReadFileResponse>(undefined);
  const load = useCallback(async () => {
    const read = (more = {}): Promise<ReadFileResponse> =>
      app.link.connection.call(WorkspaceService.method.readFile, { workspace, path, ...more }, "bulk");
    const had = held.current;
    const first = had?.nextOffset && had.nextOffset === through.offset ? had : await read();
    const isSame = had?.version === first.version && had.size === first.size && had.cannotEdit === first.cannotEdit;
    let file = isSame ? had : first;
    let lines = wholeLines(file.text);
    while (hasMore(file) && (file.nextOffset <= through.offset || lines < through.line)) {
      held.current = undefined;
      const page = await read({ offset: file.nextOffset, version: file.version });
      lines += wholeLines(page.text);
      file = { ...page, text: file.text + page.text };
    }
    held.current = file;
    return file;
  }, [app, workspace, path, through]);
  const fetched = useFetched(load, useAgentsMark(workspace));
  useReloadOnReturn(fetched);
  const next = fetched.value?.nextOffset ?? 0;
  const loadMore = useCallback(
    (line = 0) => setThrough((was) => ({ offset: next, line: Math.max(was.line, line) })),
    [next],
  );
  return { ...fetched, loadMore: fetched.value && hasMore(fetched.value) ? loadMore : undefined };
}
