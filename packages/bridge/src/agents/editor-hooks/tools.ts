import { resolve } from "node:path";
import type { Action } from "@compa/proto/request";
import * as z from "zod/mini";
import { action, orUndrawn, shellAction, toolAction } from "../actions.ts";
import { describeReplacement, describeWrite } from "../file-edit.ts";
import type { ToolUse } from "./dialect.ts";

/** Which fields of a tool's input hold what. `harmless` fields change nothing that the person would judge. */
type ToolShape = { harmless?: string[]; reason?: string } & (
  | { kind: "shell"; command: string; cwd?: string }
  | { kind: "write"; path: string; content: string }
  | { kind: "replace"; path: string; from: string; to: string }
  | { kind: "read"; path: string }
  /** It changes nothing, or it speaks to the person itself. */
  | { kind: "passive" }
);

export type ToolShapes = ReadonlyMap<string, ToolShape>;

export function toolShapes(shapes: Record<string, ToolShape>, passive: string[] = []): ToolShapes {
  return new Map<string, ToolShape>([
    ...Object.entries(shapes),
    ...passive.map((name): [string, ToolShape] => [name, { kind: "passive" }]),
  ]);
}

export function needsNoApproval(shapes: ToolShapes, { name, server }: ToolUse): boolean {
  const kind = server ? undefined : shapes.get(name)?.kind;
  return kind === "read" || kind === "passive";
}

const Fields = z.record(z.string(), z.unknown());

function knownAction(shape: ToolShape, input: Record<string, unknown>, cwd: string): Action | undefined {
  const { kind: _, harmless = [], ...roles } = shape;
  const named: string[] = [...Object.values(roles), ...harmless];
  const others = Object.entries(input).filter(([name, value]) => !named.includes(name) && value !== false);
  const text = (field = ""): string | undefined => z.string().safeParse(input[field]).data;
  if (shape.kind === "passive") return undefined;
  if (shape.kind === "shell") {
    const command = text(shape.command);
    const notes = others.map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
    return command === undefined ? undefined : shellAction(command, text(shape.cwd) || cwd, notes);
  }
  const file = text(shape.path);
  if (file === undefined) return undefined;
  const path = resolve(cwd, file);
  if (shape.kind === "read") return action({ case: "read", value: { path } });
  const [from, to] = shape.kind === "write" ? [undefined, text(shape.content)] : [text(shape.from), text(shape.to)];
  return orUndrawn([path], input, () => {
    // A field that we do not know could change what the edit does, and a diff would hide it.
    if (others.length > 0 || to === undefined) return undefined;
    if (shape.kind === "write") return describeWrite(path, to);
    return from === undefined ? undefined : describeReplacement(path, from, to, false);
  });
}

/** What a call wants. Anything that we do not know is shown whole, as a tool with its input. */
export function describeUse(shapes: ToolShapes, use: ToolUse, workspace: string): { action: Action; reason?: string } {
  const shape = use.server ? undefined : shapes.get(use.name);
  const input = Fields.safeParse(use.input).data;
  const known = shape && input && knownAction(shape, input, use.cwd || workspace);
  if (!known) return { action: toolAction(use.name, use.input, use.server) };
  return { action: known, reason: z.string().safeParse(input[shape.reason ?? ""]).data };
}
