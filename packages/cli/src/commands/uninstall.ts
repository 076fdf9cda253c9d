import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { launcherFiles } from "@compa/bridge/launcher";
import { ownerClient } from "@compa/client/node";
import { isInside, realFolder } from "@compa/local/files/paths";
import type { Home } from "@compa/local/home";
import { PIPE_NAME_FILE, SOCKET_NAME } from "@compa/local/socket/address";
import { stopBridge } from "../bridge-control.ts";
import type { Context } from "../context.ts";
import { removeService } from "../service/install.ts";
import { offeredMark } from "../service/offer.ts";
import { disconnectAgents } from "./connect.ts";
import { releaseTailscale } from "./https.ts";

function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Deletes by name, since COMPA_HOME may have been pointed at a folder that holds other things. */
function deleteData(home: Home): void {
  if (!existsSync(home.dir)) return;
  // Only what is inside: the worktrees elsewhere hold the person's own work.
  const stored = Object.values(home).filter(
    (path) => dirname(path) === home.dir && ![home.bin, home.work].includes(path),
  );
  for (const path of stored) rmSync(path, { recursive: true, force: true });
  // These cover the older log and SQLite's side files.
  const prefixes = [
    ...[home.journal, home.lock, home.log].map((path) => basename(path)),
    SOCKET_NAME,
    PIPE_NAME_FILE,
    "settings-receipt-",
  ];
  for (const name of readdirSync(home.dir)) {
    if (prefixes.some((prefix) => name.startsWith(prefix))) rmSync(join(home.dir, name));
  }
  for (const file of [...launcherFiles(home), offeredMark(home)]) rmSync(file, { force: true });
  removeIfEmpty(home.bin);
  removeIfEmpty(home.dir);
}

export async function uninstall(context: Context, options: { deleteData?: boolean }): Promise<void> {
  const { home, installation } = context;
  // Asked first, since deleting the data takes an editor's copy away.
  const isEditors = isInside(realFolder(home.editorCopies), installation.bin);
  const disconnected = await disconnectAgents(context, []);
  await releaseTailscale(ownerClient(home)).catch((error: Error) => console.error(error.message));
  if (await stopBridge(context)) console.log("The bridge has stopped.");
  await removeService(context);
  // Hooks that are still in place need their launcher.
  if (!disconnected) throw new Error('Nothing was deleted. Run "compa uninstall" again once that is corrected.');
  if (options.deleteData) {
    deleteData(home);
    console.log(existsSync(home.dir) ? `Deleted our files. Others remain in ${home.dir}.` : `Deleted ${home.dir}.`);
  } else console.log(`Pairings and decisions are kept in ${home.dir}. To delete them, add --delete-data.`);
  const step = isEditors ? "uninstall the Code Compa extension in your editor" : 'run "npm uninstall -g code-compa"';
  console.log(`To remove the program itself, ${step}.`);
}
