// What the person has denied since their last prompt, so that a model cannot wear them down by asking again.
import { type Action, type Facts, rate } from "@compa/risk";
import * as z from "zod";
import type { Showing } from "../tools/tool.ts";
import { digest } from "./budget.ts";

const commandInput = z.object({ command: z.string(), cwd: z.string().optional() });

export function diffsOf({ content = [] }: Showing): { path: string; newText: string }[] {
  return content.flatMap((part) => (part.type === "diff" ? [{ path: part.path, newText: part.newText }] : []));
}

function commandOf({ kind, rawInput }: Showing): z.infer<typeof commandInput> | undefined {
  return kind === "execute" ? commandInput.safeParse(rawInput).data : undefined;
}

/** The same for one change, whichever tool makes it and however the model describes it. */
function identity(showing: Showing): string {
  const diffs = diffsOf(showing);
  const command = commandOf(showing)?.command.trim().replace(/\s+/g, " ");
  return digest(diffs.length > 0 ? diffs : (command ?? [showing.title, showing.rawInput]));
}

export class Denials {
  readonly #workspace: string;
  readonly #facts: Facts;
  readonly #calls = new Set<string>();
  readonly #files = new Set<string>();

  constructor(workspace: string, facts: Facts) {
    this.#workspace = workspace;
    this.#facts = facts;
  }

  /** A note invites another try. A bare denial also bars any other change to the same files. */
  add(showing: Showing, note: string | undefined): void {
    this.#calls.add(identity(showing));
    if (!note) for (const file of this.#written(showing)) this.#files.add(file);
  }

  bar(showing: Showing): boolean {
    if (this.#calls.size === 0) return false;
    return this.#calls.has(identity(showing)) || this.#written(showing).some((file) => this.#files.has(file));
  }

  /** Real paths, as far as the rating can tell them. */
  #written(showing: Showing): string[] {
    const command = commandOf(showing);
    const actions: Action[] = command
      ? [{ kind: "shell", ...command }]
      : diffsOf(showing).map(({ path }) => ({ kind: "edit", path }));
    return actions
      .flatMap((action) => rate(action, this.#workspace, this.#facts).trace?.touches ?? [])
      .flatMap(({ kind, names, deep, unsure }) => (kind === "edit" && !deep && !unsure ? names.slice(0, 1) : []));
  }
}
