// Reads git's files itself: starting git takes longer than a whole rating may.
import { readdirSync } from "node:fs";
import type { Repository } from "../facts.ts";
import { posixPath } from "../files/places.ts";
import { attempt, foldersUp, native, readText, status } from "./disk.ts";
import { gitlinks } from "./gitlinks.ts";

/** Stands for settings that could not be read, which are as unknown as those of an included file. */
const UNREAD: [string, string] = ["include.path", ""];
const MAX_SUBMODULE_DEPTH = 3;

export function configIn(file: string): Repository["config"] {
  const text = readText(file);
  if (text === undefined) return status(file) ? [UNREAD] : [];
  let section = "";
  return text.split("\n").flatMap((line): Repository["config"] => {
    const header = /^\s*\[([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\]/.exec(line);
    if (header) section = [header[1], header[2]].filter((part) => part !== undefined).join(".");
    const rest = line.slice(header?.[0].length).trim();
    if (/^([#;]|$)/.test(rest)) return [];
    const [, name, value = "true"] = /^([a-z][\w-]*)\s*(?:=\s*(.*))?$/is.exec(rest) ?? [];
    // A continued line could pass for a section's header.
    return name && !rest.endsWith("\\") ? [[`${section}.${name}`.toLowerCase(), value]] : [UNREAD];
  });
}

export function pointedAt(folder: string, path: string): string {
  return posixPath(path).startsWith("/") ? posixPath(path) : `${folder}/${path}`;
}

function at(root: string, depth: number): Repository | undefined {
  const isBare = !status(`${root}/.git`);
  if (isBare && !(status(`${root}/HEAD`) && (status(`${root}/objects`) || status(`${root}/commondir`))))
    return undefined;
  const pointer = readText(`${root}/.git`)?.replace("gitdir:", "").trim() ?? ".git";
  const own = isBare ? root : pointedAt(root, pointer);
  if (!status(`${own}/HEAD`)) return depth > 0 ? undefined : { root, config: [UNREAD], hooks: [] };
  const common = pointedAt(own, readText(`${own}/commondir`)?.trim() ?? ".");
  const config = [...configIn(`${common}/config`), ...configIn(`${own}/config.worktree`)];
  const hookFolder = config.findLast(([key]) => key === "core.hookspath")?.[1];
  if (hookFolder && /^~|["#;]/.test(hookFolder)) config.push(UNREAD);
  const hooks = attempt(() => readdirSync(native(hookFolder ? pointedAt(root, hookFolder) : `${common}/hooks`))) ?? [];
  // `git status` runs git in each submodule, under that one's settings.
  const listed = configIn(`${root}/.gitmodules`).flatMap(([key, path]) => (key.endsWith(".path") ? [path] : []));
  const linked = gitlinks(own);
  if (!linked) config.push(UNREAD);
  for (const path of new Set([...listed, ...(linked ?? [])])) {
    const inner =
      depth < MAX_SUBMODULE_DEPTH && /^\.?\w/.test(path)
        ? at(`${root}/${path}`, depth + 1)
        : { config: [UNREAD], hooks: [] };
    config.push(...(inner?.config.filter(([name]) => name !== "core.worktree") ?? []));
    hooks.push(...(inner?.hooks ?? []));
  }
  return { root, config, hooks };
}

export function findRepository(from: string): Repository | undefined {
  for (const folder of foldersUp(from)) {
    const found = at(folder, 0);
    if (found) return found;
  }
  return undefined;
}
