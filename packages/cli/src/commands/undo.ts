import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import {
  type Checkpoint,
  CheckpointKind,
  type ListCheckpointsResponse,
  type PreviewUndoResponse,
  Resolution,
  type UndoFile,
  type UndoResponse,
} from "@compa/proto/checkpoint";
import { type Context, EXIT } from "../context.ts";
import { currentFolder } from "../current-folder.ts";
import { ensureBridge } from "../owner.ts";
import { confirm } from "../terminal/confirm.ts";
import { ago, count, oneLine, printJson } from "../terminal/text.ts";
import { changeName, checkpointTitle, fileText, noCheckpoints } from "../terminal/undo-text.ts";

interface UndoOptions {
  yes?: boolean;
  diff?: boolean;
  file?: string[];
  overlaps?: "keep" | "restore";
}

function pick(listing: ListCheckpointsResponse, id: string | undefined): Checkpoint {
  const { checkpoints } = listing;
  if (checkpoints.length === 0) throw new Error(noCheckpoints(listing));
  const latest = (wanted: CheckpointKind) => checkpoints.find(({ kind }) => kind === wanted);
  const [found, another] =
    id === undefined
      ? [latest(CheckpointKind.TURN) ?? latest(CheckpointKind.ACTION)]
      : checkpoints.filter((each) => id !== "" && each.id.startsWith(id));
  if (another) throw new Error(`Several checkpoints start with ${id}. Give more of the id.`);
  if (!found) throw new Error('This folder has no such checkpoint. "compa checkpoints" lists them.');
  return found;
}

function realOrAsGiven(folder: string): string {
  try {
    return realpathSync.native(folder);
  } catch {
    return folder;
  }
}

/** The files at or below the paths that were given, which are taken from the current folder. */
function filesAt(paths: string[], { files, moreFiles }: PreviewUndoResponse, workspace: string): UndoFile[] {
  if (moreFiles > 0) throw new Error("This undo has too many files to choose from. Undo all of it, without --file.");
  const chosen = paths.flatMap((given) => {
    const wanted = relative(realOrAsGiven(workspace), resolve(realOrAsGiven(currentFolder()), given)).replaceAll(
      sep,
      "/",
    );
    const found = files.filter(({ path }) => wanted === "" || path === wanted || path.startsWith(`${wanted}/`));
    if (found.length === 0)
      throw new Error(`This undo does not change ${given}. Run it without --file to see what it does.`);
    return found;
  });
  return [...new Set(chosen)];
}

function showPreview(
  checkpoint: Checkpoint,
  preview: PreviewUndoResponse,
  files: UndoFile[],
  withDiffs: boolean,
): void {
  const lines = [
    `${checkpoint.id}  ${checkpointTitle(checkpoint)} (${ago(checkpoint.createdAt)}, in ${oneLine(checkpoint.workspace)})`,
    ...files.map((file) => fileText(file, withDiffs)),
    ...(preview.moreFiles > 0 ? [`  and ${count(preview.moreFiles, "more file")}`] : []),
    ...preview.notes.map(oneLine),
  ];
  console.log(lines.join("\n"));
}

async function askAboutOverlaps(files: UndoFile[]): Promise<Record<string, Resolution>> {
  const resolutions: Record<string, Resolution> = {};
  for (const file of files.filter(({ overlaps }) => overlaps)) {
    console.log(`\n${fileText(file, true)}`);
    const restores = await confirm("Put this file back as it was, later edits included?");
    resolutions[file.id] = restores ? Resolution.RESTORE : Resolution.KEEP;
  }
  return resolutions;
}

function report(context: Context, result: UndoResponse, isSettled: boolean): void {
  const { undoId, filesChanged, filesKept, failures } = result;
  const done = undoId
    ? `Changed ${count(filesChanged, "file")}. To take that back: compa undo ${undoId}`
    : "Nothing was changed.";
  if (!context.json) console.log(done);
  if (filesKept > 0 && !isSettled) {
    console.error(
      `Kept ${count(filesKept, "file")} in which edits overlap. To put those back too, add --overlaps restore.`,
    );
    process.exitCode = EXIT.refused;
  }
  for (const failure of failures) console.error(oneLine(failure));
  if (failures.length > 0) process.exitCode = EXIT.error;
}

export async function undo(context: Context, id: string | undefined, options: UndoOptions): Promise<void> {
  const { checkpoints } = await ensureBridge(context);
  const checkpoint = pick(await checkpoints.listCheckpoints({ workspace: currentFolder() }), id);
  const preview = await checkpoints.previewUndo({ id: checkpoint.id });
  const files = options.file ? filesAt(options.file, preview, checkpoint.workspace) : preview.files;
  if (!context.json) showPreview(checkpoint, preview, files, options.diff === true);
  const asks = context.interactive && !options.yes;

  async function carryOut(): Promise<UndoResponse | undefined> {
    if (files.length === 0) {
      if (!context.json) console.log('There is nothing to undo. "compa checkpoints" lists the other checkpoints.');
      return undefined;
    }
    const resolutions = asks && !options.overlaps ? await askAboutOverlaps(files) : {};
    if (!options.yes && !(asks && (await confirm("Undo?")))) {
      console.error(asks ? "Nothing was changed." : "Nothing was changed. To undo this, add --yes.");
      process.exitCode = asks ? EXIT.refused : EXIT.error;
      return undefined;
    }
    const fileIds = options.file ? files.map((file) => file.id) : [];
    const otherOverlaps = options.overlaps === "restore" ? Resolution.RESTORE : Resolution.KEEP;
    const { digest } = preview;
    return checkpoints.undo({ id: checkpoint.id, digest, key: randomUUID(), fileIds, resolutions, otherOverlaps });
  }

  const result = await carryOut();
  if (result) report(context, result, asks || options.overlaps !== undefined);
  if (!context.json) return;
  printJson({
    id: checkpoint.id,
    files: files.map((file) => ({ path: file.path, change: changeName(file), overlaps: file.overlaps })),
    moreFiles: preview.moreFiles,
    notes: preview.notes,
    undoId: result?.undoId || null,
    filesChanged: result?.filesChanged ?? 0,
    filesKept: result?.filesKept ?? 0,
    failures: result?.failures ?? [],
  });
}
