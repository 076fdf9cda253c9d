import type { TurnEnd } from "./handle.ts";
import { lastWords, oneLine } from "./item-text.ts";
import type { SessionRecord } from "./record.ts";

const ANNOUNCED_LENGTH = 300;

export function announcing(text: string, at: number, outcome?: "done" | "failed"): Partial<SessionRecord> {
  return { announcement: { at, text: lastWords(text, ANNOUNCED_LENGTH), outcome } };
}

/** The words with which a turn ends, and what that changes. Undefined if the report is late or says nothing new. */
export function afterTurnEnd(
  { phase, beganAt, endedAt, announcement }: SessionRecord,
  { outcome, words, at }: TurnEnd & { at: number },
  lastReply: string,
  now: number,
): { text: string; change: Partial<SessionRecord> } | undefined {
  // A bridge that started in the middle of a turn learns of it only by its last words.
  const isNews = !!words && at > endedAt && lastWords(words, ANNOUNCED_LENGTH) !== announcement?.text;
  if (beganAt > at || (phase !== "working" && !isNews)) return undefined;
  const said = words || (outcome === "failed" ? "The turn failed." : lastReply || "The turn has ended.");
  const text = outcome === "interrupted" ? "Interrupted." : said;
  const change: Partial<SessionRecord> = {
    phase: phase === "gone" ? phase : outcome === "failed" ? "failed" : "done",
    endedAt: at,
    stopping: false,
    updatedAt: now,
    activity: oneLine(lastWords(text, ANNOUNCED_LENGTH / 2)),
    ...(outcome !== "interrupted" && announcing(said, now, outcome)),
  };
  return { text, change };
}
