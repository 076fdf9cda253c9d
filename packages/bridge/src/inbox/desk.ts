import type { Closing } from "./request.ts";

/** How long a request may hide the agent's own prompt from a person who may be sitting at it. */
export const BRIEF_HOLD_MS = 15_000;
const IDLE_MS = 2 * 60_000;

/** What an adapter can see of a request at the agent's end. */
export type Sighting =
  /** The agent waits, and our waiting hides nothing. */
  | { kind: "waiting" }
  /** The agent shows its own prompt only once we let go. `lastInputAt` is of its terminal, where that is known. */
  | { kind: "hiding-prompt"; lastInputAt: number | undefined }
  /** The agent runs unattended, with no prompt of its own, and goes on without the action once we let go. */
  | { kind: "no-desk" }
  | { kind: "over"; closing: Closing };

export interface Whereabouts {
  away: boolean;
  devicePaired: boolean;
  deviceConnected: boolean;
}

/** Whether to go on holding a request that hides the agent's own prompt. */
export function keepsHolding(
  openedAt: number,
  lastInputAt: number | undefined,
  { away, devicePaired, deviceConnected }: Whereabouts,
  now: number,
): boolean {
  if (lastInputAt !== undefined && lastInputAt > openedAt) return false;
  if (away || now - openedAt < BRIEF_HOLD_MS) return true;
  // Beyond that we hold on a guess, and so only where a key press can take the prompt back.
  return lastInputAt !== undefined && (deviceConnected || (devicePaired && now - lastInputAt >= IDLE_MS));
}

/** A script must not hang for a day on a request that nobody is set up to see. */
export function keepsScriptWaiting(openedAt: number, { away, devicePaired }: Whereabouts, now: number): boolean {
  return away || devicePaired || now - openedAt < 2 * BRIEF_HOLD_MS;
}
