import type { Home } from "@compa/local/home";
import type { Edit } from "./edit.ts";
import type { Attachment, Installer, Suggestion } from "./installer.ts";
import type { Receipt } from "./receipt.ts";
import { prepareEdit, readSettings } from "./settings-file.ts";

export interface OptionalEdits extends Omit<Suggestion, "apply"> {
  edits: Edit[];
  /** False if there is no point in offering it now. It is undone at disconnect all the same. */
  isRelevant?(): boolean;
}

export interface InstallerData extends Pick<Installer, "agent" | "probe" | "isPresent" | "notes"> {
  /** The first one's file is the one that the person is told of. */
  edits(home: Home): [Edit, ...Edit[]];
  optional?(home: Home): OptionalEdits[];
  obstacles?(home: Home, workspace: string): string[];
}

function stateOf(edit: Edit): Attachment["state"] {
  return readSettings(edit.file, (text) => edit.state(text));
}

/** Writes nothing until every file has been understood. Returns whether any changed. */
function change(
  home: Home,
  edits: Edit[],
  step: (edit: Edit, text: string | null, receipt: Receipt) => string | null,
): boolean {
  const writes = [...new Set(edits.map(({ file }) => file))].flatMap((file) => {
    const own = edits.filter((edit) => edit.file === file);
    return (
      prepareEdit(home, file, (before, receipt) => own.reduce((text, edit) => step(edit, text, receipt), before)) ?? []
    );
  });
  for (const write of writes) write();
  return writes.length > 0;
}

function applyAll(home: Home, edits: Edit[]): boolean {
  return change(home, edits, (edit, text, receipt) =>
    edit.state(text ?? "") === "connected" ? text : edit.apply(text, receipt),
  );
}

export function defineInstaller({ edits, optional, obstacles, ...facts }: InstallerData): Installer {
  return {
    ...facts,

    inspect(home, workspace) {
      const all = edits(home);
      const complete = all.every((edit) => stateOf(edit) === "connected");
      const begun = all.some((edit) => !edit.unmarked && stateOf(edit) !== "absent");
      const state = complete ? "connected" : begun ? "outdated" : "absent";
      return { file: all[0].file, state, obstacles: obstacles?.(home, workspace) ?? [] };
    },

    connect(home) {
      const all = edits(home);
      return { file: all[0].file, changed: applyAll(home, all) };
    },

    disconnect(home) {
      const all = edits(home);
      const lastFirst = [...all, ...(optional?.(home) ?? []).flatMap((offer) => offer.edits)].reverse();
      const changed = change(home, lastFirst, (edit, text, receipt) => text && edit.undo(text, receipt));
      return { file: all[0].file, changed };
    },

    suggestions: (home) =>
      (optional?.(home) ?? [])
        .filter((offer) => (offer.isRelevant?.() ?? true) && offer.edits.some((edit) => stateOf(edit) !== "connected"))
        .map(({ why, question, edits: offered }) => ({ why, question, apply: () => void applyAll(home, offered) })),
  };
}
