import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Source } from "../policy/subject.ts";

/** "again" is the end of one turn and the start of the next. */
export type Edge = "session" | "start" | "end" | "again";

/** Tells the checkpoints of an edge of a session's turns. Resolves once its snapshot is taken. */
export async function markTurn(checkpoints: Checkpoints, source: Source, edge: Edge, words: string): Promise<void> {
  if (edge === "session") return checkpoints.sessionStarted(source);
  if (edge !== "start") checkpoints.turnEnded(source);
  if (edge !== "end") checkpoints.turnStarted(source, words);
  return checkpoints.caughtUp(source.workspace);
}
