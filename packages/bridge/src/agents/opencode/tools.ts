// OpenCode's tools as actions. Its two lines name them differently, and never use one name for two things.
import { resolve } from "node:path";
import type { Action } from "@compa/proto/request";
import * as z from "zod/mini";
import { action, patchAction, shellAction, toolAction } from "../actions.ts";

const text = z.optional(z.string());

export const toolCall = z.object({ name: z.string(), input: z.unknown() });
export type ToolCall = z.infer<typeof toolCall>;

const toolInput = z.object({ command: text, workdir: text, filePath: text, path: text, url: text, content: text });

const changedFile = z.object({ file: text, filePath: text, patch: text, status: text, type: text, movePath: text });
const change = z.object({ filepath: text, diff: text, files: z.optional(z.array(changedFile)) });

export function isShell(name: string): boolean {
  return name === "bash" || name === "shell";
}

export function inputOf(call: ToolCall | undefined): z.infer<typeof toolInput> {
  return toolInput.safeParse(call?.input).data ?? {};
}

/** The edit in a request's or a result's metadata. One that moves, deletes or spans files is not an edit of one path. */
export function changeAction(metadata: unknown, workspace: string, knownPath?: string): Action | undefined {
  const { filepath = knownPath, diff, files } = change.safeParse(metadata).data ?? {};
  const changes = (files ?? [{ file: filepath, patch: diff }]).map((file: z.infer<typeof changedFile>) => ({
    path: file.filePath ?? file.file,
    kind: file.status ?? file.type,
    movedTo: file.movePath,
    diff: file.patch,
  }));
  const [first, ...more] = changes;
  if (!first || changes.some(({ path, diff }) => !path || diff === undefined)) return undefined;
  if (more.length > 0 || first.movedTo || !["modified", "update", "added", "add", undefined].includes(first.kind)) {
    return toolAction(
      "patch",
      changes.map((file) => ({ ...file, diff: file.diff?.split("\n") })),
    );
  }
  return patchAction(resolve(workspace, first.path ?? ""), first.diff ?? "", first.kind?.startsWith("add"));
}

export function callAction(call: ToolCall, workspace: string, metadata?: unknown): Action {
  const { command, workdir = "", filePath, path = filePath, url, content } = inputOf(call);
  const changed = changeAction(metadata, workspace, path);
  if (isShell(call.name) && command !== undefined) return shellAction(command, resolve(workspace, workdir));
  if (call.name === "webfetch" && url) return action({ case: "fetch", value: { url } });
  if (changed && ["edit", "write", "patch", "apply_patch"].includes(call.name)) return changed;
  if (path && call.name === "read") return action({ case: "read", value: { path: resolve(workspace, path) } });
  if (path && (call.name === "write" || call.name === "edit")) {
    const lines = content?.replace(/\n$/, "").split("\n");
    const hunks = lines ? [{ newStart: 1, lines: lines.map((line) => `+${line}`) }] : [];
    return action({ case: "edit", value: { path: resolve(workspace, path), hunks } });
  }
  return toolAction(call.name, call.input);
}
