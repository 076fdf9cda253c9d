import type { MessageInitShape } from "@bufbuild/protobuf";
import { type PreviewUndoResponse, Resolution, type UndoFile, type UndoRequestSchema } from "@compa/proto/checkpoint";

/** The person's choices in one preview. */
export interface Selection {
  /** What holds for the files that `picks` does not name, those beyond the list included. */
  rest: boolean;
  /** By file id: whether to undo it. An overlapping file that is not named has no choice yet. */
  picks: Readonly<Record<string, boolean>>;
}

export const EVERYTHING: Selection = { rest: true, picks: {} };

/** Undefined while an overlapping file waits for a choice. */
export function isChosen({ rest, picks }: Selection, { id, overlaps }: UndoFile): boolean | undefined {
  return picks[id] ?? (rest && overlaps ? undefined : rest);
}

interface Plan {
  files: number;
  undecided: number;
  request: MessageInitShape<typeof UndoRequestSchema>;
}

/** What to ask of the bridge. With `files` zero it must not be sent, since no ids mean every file. */
export function planOf({ files, moreFiles }: PreviewUndoResponse, selection: Selection): Plan {
  const chosen = files.filter((file) => isChosen(selection, file));
  const overlapping = files.filter(({ overlaps }) => overlaps);
  const all = selection.rest && files.every((file) => file.overlaps || isChosen(selection, file));
  const restored = chosen.filter(({ overlaps }) => overlaps);
  return {
    files: chosen.length + (all ? moreFiles : 0),
    undecided: overlapping.filter((file) => isChosen(selection, file) === undefined).length,
    request: {
      fileIds: all ? [] : chosen.map(({ id }) => id),
      resolutions: Object.fromEntries(restored.map(({ id }) => [id, Resolution.RESTORE])),
      otherOverlaps: Resolution.KEEP,
    },
  };
}
