import { type ReadFileResponse, WorkspaceService } from "@compa/proto/workspace";
import { useCallback, useRef, useState } from "react";
import { useApp } from "../state/context.ts";
import { type Fetched, useFetched, useReloadOnReturn } from "../ui/fetched.tsx";
import { useAgentsMark } from "./workspace.tsx";

/** Browsers cannot lay out a list that is much longer. */
const MAX_SHOWN_BYTES = 8 * 1024 * 1024;

export interface OpenFile extends Fetched<ReadFileResponse> {
  /** Adds the next page to the value's text. Missing if there is none, or none may be added. */
  loadMore?(): void;
}

/** A file, as far as it has been asked for. It is the same object for as long as the file has not changed. */
export function useFile(workspace: string, path: string): OpenFile {
  const app = useApp();
  const [through, setThrough] = useState(0);
  const held = useRef<ReadFileResponse>(undefined);
  const load = useCallback(async () => {
    const read = (more = {}): Promise<ReadFileResponse> =>
      app.link.connection.call(WorkspaceService.method.readFile, { workspace, path, ...more }, "bulk");
    const had = held.current;
    const first = had?.nextOffset && had.nextOffset === through ? had : await read();
    const isSame = had?.version === first.version && had.size === first.size && had.cannotEdit === first.cannotEdit;
    let file = isSame ? had : first;
    while (file.nextOffset > 0 && file.nextOffset <= through) {
      held.current = undefined;
      const page = await read({ offset: file.nextOffset, version: file.version });
      file = { ...page, text: file.text + page.text };
    }
    held.current = file;
    return file;
  }, [app, workspace, path, through]);
  const fetched = useFetched(load, useAgentsMark(workspace));
  useReloadOnReturn(fetched);
  const next = fetched.value?.nextOffset ?? 0;
  const loadMore = useCallback(() => setThrough(next), [next]);
  return { ...fetched, loadMore: next > 0 && next < MAX_SHOWN_BYTES ? loadMore : undefined };
}
