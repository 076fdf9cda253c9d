import { create } from "zustand";

export interface Draft {
  text: string;
  /** The text that it began as, and that text's version. */
  original: string;
  version: string;
  /** Where the editing began. */
  caret: number;
}

/** By computer, workspace and path. One outlives its screen, and ends only when it is saved or discarded. */
export const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

// Only a browser has this, and asks before the page is closed or reloaded.
globalThis.addEventListener?.("beforeunload", (event) => {
  if (Object.values(useDrafts.getState()).some((draft) => draft && draft.text !== draft.original))
    event.preventDefault();
});
