import { lstat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { create } from "@bufbuild/protobuf";
import { Cover, type UndoCover, UndoCoverSchema } from "@compa/proto/request";
import type { Rating } from "@compa/risk";
import { native } from "@compa/risk/disk";
import type { Subject } from "../policy/subject.ts";
import { type Name, nameOf, onDisk, shown } from "./names.ts";
import { realFolder } from "./place.ts";

type Reason = Rating["reasons"][number];

/** Reasons of level `high` that name no path and are about the workspace's files alone. */
const ABOUT_FILES = /^(Discards uncommitted changes|Deletes files)/;
const ELSEWHERE = /outside the workspace|on another computer|cannot be told|beyond repair/;

export function covered(cover: Cover, text: string): UndoCover {
  return create(UndoCoverSchema, { cover, text });
}

export function changesFiles({ action, rating }: Subject): boolean {
  return rating.level !== "low" && action.kind !== "read" && action.kind !== "fetch";
}

export function isDestructive({ rating }: Subject): boolean {
  return rating.level === "high" || rating.level === "critical" || rating.reasons.some(({ deletes }) => deletes);
}

function savableName(root: string, path: string): Name | undefined {
  const name = nameOf(root, path);
  return name === undefined || /(^|\/)\.git(\/|$)/i.test(name) ? undefined : name;
}

/** The files in the workspace that an action would delete or write. */
export async function namedBy({ action, rating, workspace }: Subject, root: string): Promise<Name[]> {
  const paths = rating.reasons.flatMap(({ deletes }) => (deletes ? [native(deletes)] : []));
  if (action.kind === "edit") paths.push(await realFolder(resolve(workspace, action.path)));
  return paths.flatMap((path) => savableName(root, path) ?? []);
}

/** A delete by a pattern, whose ignored files are not saved. */
function isVagueDelete({ deletes, text, range }: Reason, { rating }: Subject): boolean {
  if (deletes || !text.startsWith("Deletes ") || ELSEWHERE.test(text)) return false;
  const around = rating.commands.filter(
    (each) => range && each.range.start <= range.start && range.end <= each.range.end,
  );
  return around.some(({ words: [program = "", ...words] }) =>
    basename(program) === "git"
      ? words.includes("clean") && words.some((word) => /^-\w*x/i.test(word))
      : /^(rm|find)$/.test(basename(program)),
  );
}

async function holdsRepository(root: string, name: Name): Promise<boolean> {
  return lstat(onDisk(root, join(name, ".git"))).then(Boolean, () => false);
}

/** What undo could do about an action, if the files that it names are saved. */
export async function coverOf(subject: Subject, root: string, named: Name[]): Promise<UndoCover> {
  const { action, rating } = subject;
  if (action.kind === "edit") {
    return named.length > 0
      ? covered(Cover.FULL, "Undo can take this edit back.")
      : covered(Cover.NONE, "Undo cannot take this back: the file is not one of the workspace's.");
  }
  const changing = rating.reasons.filter(({ level }) => level !== "low");
  const beyond = changing.filter((reason) => {
    if (reason.deletes) return savableName(root, native(reason.deletes)) === undefined;
    return reason.level !== "medium" && !ABOUT_FILES.test(reason.text) && !isVagueDelete(reason, subject);
  });
  if (beyond.length === changing.length) {
    return covered(Cover.NONE, "Undo cannot take this back: it restores only the workspace's files.");
  }
  const partly = (rest: string): UndoCover =>
    covered(Cover.PARTIAL, `Undo can restore the workspace's files, but not ${rest}.`);
  if (beyond.length > 0) return partly("the rest of what this does");
  if (changing.some((reason) => isVagueDelete(reason, subject))) return partly("ignored ones that this deletes");
  for (const name of named) {
    if (await holdsRepository(root, name)) return partly(`the git history in ${shown(name) || basename(root)}`);
  }
  if (action.kind === "tool" && action.server) return partly(`what else ${action.server} does`);
  if (changing.every(({ deletes }) => deletes)) return covered(Cover.FULL, "Undo can restore what this deletes.");
  return covered(Cover.FULL, "Undo can restore the workspace's files. Commits, and changes elsewhere, would stay.");
}
