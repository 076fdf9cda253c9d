// OpenCode's tools as actions. Its two lines name them differently, and never use one name for two things.
import { resolve } from "node:path";
import type { Action } from "@compa/proto/request";
import * as z from "zod/mini";
import { action, orUndrawn, patchAction, shellAction, toolAction, undrawnEdit } from "../actions.ts";
import { describeReplacement, describeWrite } from "../file-edit.ts";
import { applyPatchAction } from "../patch.ts";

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

/** The edit in a request's or a result's metadata. One that moves, deletes or spans files shows whole. */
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
    const paths = changes.flatMap(({ path = "", movedTo }) => (movedTo ? [path, movedTo] : path));
    const shown = changes.map((file) => ({ ...file, diff: file.diff?.split("\n") }));
    return undrawnEdit([...new Set(paths.map((path) => resolve(workspace, path)))], shown);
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

const replacement = z.object({ oldString: z.string(), newString: z.string(), replaceAll: z.catch(z.boolean(), false) });
const patchInput = z.object({ patchText: z.string() });

/** For the gate: the call has not run, so its input is all that tells what it would change. */
export function proposedAction(name: string, input: unknown, workspace: string): Action | undefined {
  if (name === "question" || name === "plan_exit") return undefined;
  const { filePath, path: file = filePath, content } = inputOf({ name, input });
  if (file && ["write", "edit", "multiedit"].includes(name)) {
    const path = resolve(workspace, file);
    return orUndrawn([path], input, () => {
      if (name === "write") return content === undefined ? undefined : describeWrite(path, content);
      const { oldString, newString, replaceAll } = replacement.parse(input);
      return describeReplacement(path, oldString, newString, replaceAll);
    });
  }
  const patch = name === "patch" || name === "apply_patch" ? patchInput.safeParse(input).data : undefined;
  return (patch && applyPatchAction(patch.patchText, workspace)) ?? callAction({ name, input }, workspace);
}
