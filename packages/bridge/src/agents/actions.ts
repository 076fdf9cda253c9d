import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { PLATFORM } from "@compa/local/platform";
import { type Action, ActionSchema, type Edit } from "@compa/proto/request";

// The ways that adapters make an action, and the text of a tool's result.

export function action(kind: MessageInitShape<typeof ActionSchema>["kind"]): Action {
  return create(ActionSchema, { kind });
}

/** Where an agent does not name its shell, it uses the system's. */
export function shellAction(command: string, cwd: string, notes: string[] = [], windows = !PLATFORM.posix): Action {
  return action({ case: "shell", value: { command, cwd, notes, windows } });
}

/** The generic card, which shows the whole input. A name like `mcp__SERVER__TOOL` is taken apart. */
export function toolAction(toolName: string, input: unknown, knownServer = ""): Action {
  const [, server = knownServer, name = toolName] = /^mcp__(.+?)__(.+)$/s.exec(toolName) ?? [];
  return action({ case: "tool", value: { name, server, input: JSON.stringify(input ?? {}, null, 2) } });
}

/** An edit of known files that cannot be drawn as a diff. It shows the whole input, and rules still see its paths. */
export function undrawnEdit([path = "", ...otherPaths]: string[], input: unknown): Action {
  const text = typeof input === "string" ? input : JSON.stringify(input ?? {}, null, 2);
  const hunks = [{ lines: text.split("\n").map((line) => ` ${line}`) }];
  const notes = ["The change cannot be shown as a diff, so this is the agent's whole input"];
  return action({ case: "edit", value: { path, otherPaths, hunks, notes } });
}

/** The edit that `draw` gives. One that it cannot draw, or finds too large, must still reach the gate. */
export function orUndrawn(paths: string[], input: unknown, draw: () => Edit | undefined): Action {
  try {
    const value = draw();
    return value ? action({ case: "edit", value }) : undrawnEdit(paths, input);
  } catch {
    return undrawnEdit(paths, input);
  }
}

/**
 * An edit from a unified diff of one file. Agents' diffs often have wrong line counts or none, which a patch parser
 * refuses, so this goes by the hunk headers alone and drops no line after the first.
 */
export function patchAction(path: string, diff: string, createsFile = false): Action {
  const lines = diff.replace(/\n$/, "").split("\n");
  const first = lines.findIndex((line) => line.startsWith("@@"));
  const hunks: { oldStart: number; newStart: number; lines: string[] }[] =
    first < 0 && diff !== "" ? [{ oldStart: 0, newStart: 0, lines: [] }] : [];
  for (const line of diff === "" ? [] : lines.slice(Math.max(first, 0))) {
    if (line.startsWith("@@")) {
      const [, oldStart = 0, newStart = 0] = /^@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})/.exec(line) ?? [];
      hunks.push({ oldStart: Number(oldStart), newStart: Number(newStart), lines: [] });
    } else hunks.at(-1)?.lines.push(/^[ +\-\\]/.test(line) ? line : ` ${line}`);
  }
  return action({ case: "edit", value: { path, hunks, createsFile } });
}

const PICTURE = "[A picture, which is not kept]";
const LONG_BASE64 = /^(?:data:[\w/+.-]+;base64,)?[A-Za-z0-9+/]{1000}/;

/** A tool's result for people: text as it is, content blocks by their text, anything else as JSON without pictures. */
export function textOf(result: unknown): string {
  if (result === undefined || result === null) return "";
  if (typeof result !== "object") return String(result);
  if (Array.isArray(result)) return result.map(textOf).join("\n");
  if ("type" in result && result.type === "image") return PICTURE;
  if ("text" in result && typeof result.text === "string") return result.text;
  if ("content" in result && result.content) return textOf(result.content);
  const withoutPictures = (_name: string, value: unknown): unknown =>
    typeof value === "string" && LONG_BASE64.test(value) ? PICTURE : value;
  return JSON.stringify(result, withoutPictures, 2);
}
