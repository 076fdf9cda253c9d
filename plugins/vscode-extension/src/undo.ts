import { randomUUID } from "node:crypto";
import { ago, count, oneLine } from "@compa/cli/terminal/text";
import { changeName, checkpointTitle, fileText, noCheckpoints } from "@compa/cli/terminal/undo-text";
import type { OwnerClient } from "@compa/client/node";
import { Resolution } from "@compa/proto/checkpoint";
import * as vscode from "vscode";
import { showText } from "./documents.ts";
import { plainText } from "./plain-text.ts";
import { windowFolders } from "./window-state.ts";

export async function undo({ checkpoints }: OwnerClient): Promise<void> {
  const listings = await Promise.all(windowFolders().map((workspace) => checkpoints.listCheckpoints({ workspace })));
  const items = listings
    .flatMap((listing) => listing.checkpoints)
    .map((each) => ({
      label: plainText(checkpointTitle(each)),
      description: plainText(`${each.agentLabel} ${ago(each.createdAt)}`),
      id: each.id,
    }));
  if (items.length === 0) throw new Error(listings[0] ? noCheckpoints(listings[0]) : "Open a folder first.");
  const { id } = (await vscode.window.showQuickPick(items, { title: "Undo which changes?" })) ?? {};
  if (!id) return;
  const { files, moreFiles, notes, digest } = await checkpoints.previewUndo({ id });
  if (files.length === 0) throw new Error("There is nothing to undo there. Choose another checkpoint.");
  const more = moreFiles > 0 ? [`If all files stay ticked, ${count(moreFiles, "more file")} will be undone too.`] : [];
  await showText(
    "Undo preview",
    [...notes.map(oneLine), ...more, ...files.map((file) => fileText(file, true))].join("\n"),
  );
  const chosen = await vscode.window.showQuickPick(
    files.map((file) => ({
      label: plainText(file.path),
      description: file.overlaps ? "later edits would be lost too" : changeName(file),
      picked: !file.overlaps,
      id: file.id,
    })),
    // The list covers the top of the preview, so its warnings are said here too.
    {
      title: "Put these files back",
      placeHolder: [...more, ...notes].map(plainText).join(" "),
      canPickMany: true,
      ignoreFocusOut: true,
    },
  );
  if (!chosen?.length) return;
  const ticked = chosen.map((file) => file.id);
  const restored = files.filter((file) => file.overlaps && ticked.includes(file.id));
  const resolutions = Object.fromEntries(restored.map((file) => [file.id, Resolution.RESTORE]));
  const fileIds = chosen.length === files.length ? [] : ticked;
  const given = { id, digest, key: randomUUID(), fileIds, resolutions, otherOverlaps: Resolution.KEEP };
  const { filesChanged, failures } = await checkpoints.undo(given);
  void vscode.window.showInformationMessage(`Changed ${count(filesChanged, "file")}. Undo can take that back too.`);
  if (failures.length > 0) throw new Error(failures.join(" "));
}
