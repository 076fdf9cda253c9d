import { resolve } from "node:path";
import type { Context } from "../context.ts";
import { ensureBridge } from "../owner.ts";
import { oneLine, printJson } from "../terminal/text.ts";

const NO_ROOTS = 'No roots. Devices reach only the folders that a session ran in. To add one: "compa roots add DIR".';

export async function listRoots(context: Context): Promise<void> {
  const { roots } = await (await ensureBridge(context)).workspaces.listWorkspaces({});
  if (context.json) printJson(roots.map((folder) => ({ folder })));
  else console.log(roots.map(oneLine).join("\n") || NO_ROOTS);
}

export async function addRoot(context: Context, named: string): Promise<void> {
  // An unset variable in a script must not open the current folder.
  if (!named) throw new Error('Name a folder, as in "compa roots add ~/code".');
  const { folder } = await (await ensureBridge(context)).workspaces.addRoot({ folder: resolve(named) });
  if (context.json) printJson({ folder });
  else console.log(`Devices with the scope "drive" can now read, edit and start agents under ${oneLine(folder)}.`);
}

export async function removeRoot(context: Context, named: string): Promise<void> {
  const folder = resolve(named);
  const { removed } = await (await ensureBridge(context)).workspaces.removeRoot({ folder });
  if (!removed) throw new Error(`${folder} is not a root. "compa roots" lists them.`);
  if (context.json) printJson({ folder });
  else console.log(`${oneLine(folder)} is no longer a root. Folders in it that a session ran in stay in reach.`);
}
