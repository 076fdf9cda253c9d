import type { Dice } from "./gatekeeper.ts";

export const MOODS = ["hyped", "chill", "roasting", "suspicious"] as const;
export type Mood = (typeof MOODS)[number];

/** How many turns each mood has had. */
export type Turns = Readonly<Record<Mood, number>>;
export const NO_TURNS: Turns = { hyped: 0, chill: 0, roasting: 0, suspicious: 0 };

/** So that a morning of valid code does not buy an afternoon of roasts. */
const MOST_ROASTS_OWED = 3;

/**
 * The dice choose among the moods that have had the fewest turns, which gives each a quarter. A roast needs broken
 * code, so its turn waits for some.
 */
export function nextMood(turns: Turns, isBroken: boolean, dice: Dice): { mood: Mood; turns: Turns } {
  const allowed = MOODS.filter((mood) => isBroken || mood !== "roasting");
  const fewest = Math.min(...allowed.map((mood) => turns[mood]));
  const due = allowed.filter((mood) => turns[mood] === fewest);
  const mood = due[Math.floor(dice() * due.length)] ?? "chill";
  const next = { ...turns, [mood]: turns[mood] + 1 };
  return { mood, turns: { ...next, roasting: Math.max(next.roasting, next[mood] - MOST_ROASTS_OWED) } };
}
