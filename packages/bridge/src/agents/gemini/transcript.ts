import * as z from "zod/mini";
import { readJsonLines } from "../json-lines.ts";

/** Not `watchFile`, which looks at the file only a moment later and so misses what was written in between. */
const READ_EVERY_MS = 300;

const recordSchema = z.object({ id: z.string(), timestamp: z.iso.datetime(), type: z.string(), content: z.string() });
const promptSchema = z.object({
  type: z.literal("user"),
  content: z.tuple([z.object({ text: z.string() })], z.unknown()),
});

export interface Heard {
  kind: "reply" | "error" | "cancelled";
  id: string;
  text: string;
  at: number;
}

function heardIn(value: unknown): Heard[] {
  const record = recordSchema.safeParse(value).data;
  if (!record?.content) return [];
  const said = { id: record.id, text: record.content, at: Date.parse(record.timestamp) };
  if (record.type === "gemini") return [{ ...said, kind: "reply" }];
  if (record.type === "error") return [{ ...said, kind: "error" }];
  return record.type === "info" && record.content === "Request cancelled." ? [{ ...said, kind: "cancelled" }] : [];
}

/**
 * Gemini's own log of a session. It is undocumented, but no hook tells of Esc, or of what is said between tool calls.
 * If its format changes we hear nothing, and the hooks still give the rest.
 */
export class Transcript {
  readonly #onHeard: (heard: Heard) => void;
  #path = "";
  #end = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(onHeard: (heard: Heard) => void) {
    this.#onHeard = onHeard;
  }

  /** Reads what is new, and goes on doing so until `rest`. With `newTurn`, what is there already is history. */
  follow(path: string, newTurn: boolean): void {
    if (path !== this.#path) {
      this.rest();
      this.#path = path;
      this.#end = 0;
    }
    if (newTurn) this.#end = readJsonLines(path, this.#end).end;
    else this.#read();
    if (path) this.#timer ??= setInterval(this.#read, READ_EVERY_MS).unref();
  }

  rest(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  readonly #read = (): void => {
    const { values, end } = readJsonLines(this.#path, this.#end);
    this.#end = end;
    const turn = values.slice(values.findLastIndex((value) => promptSchema.safeParse(value).success) + 1);
    for (const heard of turn.flatMap(heardIn)) this.#onHeard(heard);
  };
}
