import { openSync } from "node:fs";
import { devNull } from "node:os";

// node-pty leaves a terminal's descriptor open across `exec`, and Node can neither change that nor close one for a
// child. A program that inherited it could read that terminal and type into it.

const terminals = new Set<number>();
let nothing: number | undefined;

/** Returns the function to call once the descriptor is closed. */
export function keepPrivate(descriptor: number): () => void {
  terminals.add(descriptor);
  return () => void terminals.delete(descriptor);
}

/** `stdio` for a program of someone else's: three pipes, and the null device in the place of each terminal. */
export function pipesAlone(): ("pipe" | "ignore" | number)[] {
  if (terminals.size > 0) nothing ??= openSync(devNull, "r");
  const cover = (descriptor: number): "ignore" | number => (terminals.has(descriptor) && nothing) || "ignore";
  return Array.from({ length: Math.max(2, ...terminals) + 1 }, (_, at) => (at < 3 ? "pipe" : cover(at)));
}
