import * as z from "zod/mini";
import { addLine, type FileChange } from "../patch.ts";

const changesSchema = z.array(
  z.object({
    path: z.string(),
    kind: z.object({ type: z.string(), move_path: z.optional(z.nullable(z.string())) }),
    diff: z.string(),
  }),
);

const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));

/** The daemon gives a new or deleted file's content, and a unified diff for any other. */
export function daemonChanges(value: unknown): FileChange[] {
  return (changesSchema.safeParse(value).data ?? []).map(({ path, kind, diff }) => {
    const change: FileChange = { path, kind: kind.type, movesTo: kind.move_path ?? undefined, hunks: [] };
    const mark = kind.type === "add" ? "+" : kind.type === "delete" ? "-" : "";
    const trailer = `\n\nMoved to: ${change.movesTo}`;
    const body = !mark && diff.endsWith(trailer) ? diff.slice(0, -trailer.length) : diff;
    if (mark) change.hunks.push({ oldStart: 1, newStart: 1, lines: linesOf(body).map((line) => mark + line) });
    else for (const line of linesOf(body)) addLine(change, line);
    return change;
  });
}
