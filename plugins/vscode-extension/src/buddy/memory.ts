export interface Message {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface Memory {
  /** What the model is reminded of. It holds no code. */
  readonly messages: readonly Message[];
  /** The gist of every comment so far, since the model forgets all but five. */
  readonly said: ReadonlySet<string>;
}

export const NO_MEMORY: Memory = { messages: [], said: new Set() };

const WINDOW = 10;
const OLD_CODE = "[Code snippet: Truncated]";

/** Other capitals, punctuation or emoji do not make a comment new. */
function gist(comment: string): string {
  return comment.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || comment;
}

export function isRepeat(memory: Memory, comment: string): boolean {
  return memory.said.has(gist(comment));
}

export function remember(memory: Memory, comment: string): Memory {
  const exchange: Message[] = [
    { role: "user", content: OLD_CODE },
    { role: "assistant", content: comment },
  ];
  return { messages: [...memory.messages, ...exchange].slice(-WINDOW), said: new Set(memory.said).add(gist(comment)) };
}
