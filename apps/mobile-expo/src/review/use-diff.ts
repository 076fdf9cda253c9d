import { describeError } from "@compa/client";
import { type ChangedFile, ReviewService } from "@compa/proto/review";
import { useEffect, useState } from "react";
import { useApp, useOnline } from "../state/context.ts";
import { coloured, type Piece, pieceOf } from "./diff-rows.ts";

/** A file's diff, as far as it has been read. */
export interface Diff {
  /** The listing that it came from, which a revert must name. */
  listing: string;
  file: ChangedFile;
  pieces: Piece[];
  pages: number;
  /** Empty at the end. */
  cursor: string;
}

export interface Reading {
  value?: Diff;
  problem?: string;
  /** Asks for the next page, or again for one that failed. */
  more(): void;
}

/** A new version of the file is read as far as the old one was before it takes its place, so the list does not jump. */
export function useDiff(listing: string, file: ChangedFile): Reading {
  const { link } = useApp();
  const online = useOnline();
  const [diff, setDiff] = useState<Diff>();
  const [problem, setProblem] = useState<string>();
  const [asked, setAsked] = useState({ pages: 1 });
  const current = diff?.file.version === file.version ? diff : undefined;
  const satisfied = current !== undefined && (current.pages >= asked.pages || !current.cursor);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a listing names its files, and `satisfied` stands for the diff.
  useEffect(() => {
    if (!online || satisfied) return;
    const abort = new AbortController();
    const read = async (): Promise<Diff> => {
      let { pieces, pages, cursor } = current ?? { pieces: [], pages: 0, cursor: "" };
      while (!file.binary && pages < asked.pages && (pages === 0 || cursor)) {
        const request = { listing, fileId: file.id, cursor };
        const page = await link.connection.call(ReviewService.method.readDiff, request, "bulk", abort.signal);
        [pieces, pages, cursor] = [[...pieces, ...page.parts.map(pieceOf)], pages + 1, page.nextCursor];
      }
      return { listing, file, pieces, pages, cursor };
    };
    setProblem(undefined);
    read().then(
      (next) => abort.signal.aborted || setDiff(next),
      (error: unknown) => abort.signal.aborted || setProblem(describeError(error)),
    );
    return () => abort.abort();
  }, [link, online, satisfied, listing, asked]);
  useEffect(() => {
    if (!diff || diff.pieces.every(({ colours }) => colours)) return;
    void Promise.all(diff.pieces.map((piece) => coloured(diff.file.path, piece))).then((pieces) =>
      setDiff((now) => (now === diff ? { ...diff, pieces } : now)),
    );
  }, [diff]);
  return {
    value: current ? { ...current, listing } : diff,
    problem,
    more: () => setAsked({ pages: (diff?.pages ?? 0) + 1 }),
  };
}
