import { sep } from "node:path";
import type { OwnerClient } from "@compa/client/node";
import type { PreviewDiscardResponse, Worktree } from "@compa/proto/worktree";
import { type Context, EXIT } from "../context.ts";
import { currentFolder } from "../current-folder.ts";
import { ensureBridge } from "../owner.ts";
import { confirm } from "../terminal/confirm.ts";
import { ago, count, oneLine, printJson } from "../terminal/text.ts";

function asJson({ id, folder, repository, base, createdAt, unmerged, uncommitted, missing, busy }: Worktree): object {
  return { id, folder, repository, base: base || null, createdAt, unmerged, uncommitted, missing, busy };
}

function worktreeText({ id, folder, base, createdAt, unmerged, uncommitted, missing, busy }: Worktree): string {
  const facts = [
    `from ${base || "a detached head"}, ${ago(createdAt)}`,
    unmerged > 0 && count(unmerged, "unmerged commit"),
    uncommitted > 0 && count(uncommitted, "uncommitted file"),
    busy && "an agent is working",
    missing && "its folder is gone",
  ];
  return `${oneLine(`${id}  ${facts.filter(Boolean).join("; ")}`)}\n  ${oneLine(folder)}`;
}

function lossText({ losses, notes }: PreviewDiscardResponse, id: string): string {
  const lines = losses.flatMap(({ title, items, moreItems }) => [
    `  ${title}:`,
    ...items.map((item) => `    ${oneLine(item)}`),
    ...(moreItems > 0 ? [`    and ${moreItems} more`] : []),
  ]);
  return [`Discarding ${id} ${lines.length > 0 ? "loses, for good:" : "loses nothing."}`, ...lines, ...notes].join(
    "\n",
  );
}

/** By any part of its name that only it has. With none, the one that the shell is in. */
async function pick(client: OwnerClient["worktrees"], given: string | undefined): Promise<Worktree> {
  const { worktrees } = await client.listWorktrees({});
  const matches = ({ id }: Worktree): boolean => (given ? id.includes(given) : currentFolder().split(sep).includes(id));
  const [found, another] = worktrees.filter(matches);
  if (another) throw new Error(`Several worktrees match ${oneLine(given ?? "this folder")}. Give more of the name.`);
  if (found) return found;
  throw new Error(`${given ? "There is no such worktree" : "Name a worktree"}. "compa worktrees" lists them.`);
}

export async function listWorktrees(context: Context): Promise<void> {
  const { worktrees } = await (await ensureBridge(context)).worktrees.listWorktrees({});
  const none = 'There are no worktrees. "compa run AGENT PROMPT --worktree" starts a task in one.';
  if (context.json) printJson(worktrees.map(asJson));
  else console.log(worktrees.map(worktreeText).join("\n") || none);
}

export async function mergeWorktree(context: Context, given: string | undefined): Promise<void> {
  const { worktrees } = await ensureBridge(context);
  const { id } = await pick(worktrees, given);
  const { base, commits } = await worktrees.mergeWorktree({ id });
  const done = commits > 0 ? `Merged ${count(commits, "commit")} into ${base}.` : `${base} has all of its commits.`;
  if (context.json) printJson({ id, base, commits });
  else console.log(`${oneLine(done)} To remove the worktree: compa worktrees discard ${id}`);
}

export async function discardWorktree(
  context: Context,
  given: string | undefined,
  { yes }: { yes?: boolean },
): Promise<void> {
  const { worktrees } = await ensureBridge(context);
  const { id } = await pick(worktrees, given);
  const preview = await worktrees.previewDiscard({ id });
  if (!context.json) console.log(lossText(preview, id));
  const discarded = yes || preview.losses.length === 0 || (context.interactive && (await confirm("Discard it?")));
  if (discarded) await worktrees.discardWorktree({ id, digest: preview.digest });
  else {
    console.error(context.interactive ? "It was kept." : "It was kept. To discard it, add --yes.");
    process.exitCode = context.interactive ? EXIT.refused : EXIT.error;
  }
  const losses = preview.losses.map(({ title, items, moreItems }) => ({ title, items, moreItems }));
  if (context.json) printJson({ id, discarded, losses, notes: preview.notes });
  else if (discarded) console.log("Discarded.");
}

export async function setUpWorktrees(
  context: Context,
  given: string | undefined,
  { clear }: { clear?: boolean },
): Promise<void> {
  if (clear && given !== undefined) throw new Error("Give a command or --clear, not both.");
  const { worktrees } = await ensureBridge(context);
  const { repository, command } = await worktrees.setSetup({ workspace: currentFolder(), command: clear ? "" : given });
  if (context.json) printJson({ repository, command: command || null });
  else if (command) console.log(oneLine(`Each new worktree of ${repository} first runs: ${command}`));
  else console.log(`${oneLine(repository)} has no set-up command. To set one: compa worktrees setup "npm ci"`);
}
