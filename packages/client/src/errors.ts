import { Refusal } from "@compa/proto/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";

const PAIR_AGAIN = 'Run "compa pair" on the computer and scan the new code.';

const REFUSALS: Partial<Record<Refusal, readonly [string, Code]>> = {
  [Refusal.UNREADABLE]: [`The computer at that address did not make this code. ${PAIR_AGAIN}`, Code.Unauthenticated],
  [Refusal.BUSY]: ["Too many attempts from this device have failed. Try again in a minute.", Code.ResourceExhausted],
  [Refusal.APP_OUTDATED]: [
    "This app is too old for the computer. Update the app, or reload the page.",
    Code.FailedPrecondition,
  ],
  [Refusal.BRIDGE_OUTDATED]: [
    'Code Compa on the computer is too old for this app. Update it there, then run "compa".',
    Code.FailedPrecondition,
  ],
  [Refusal.OFFER_GONE]: [`This code has been used or has expired. ${PAIR_AGAIN}`, Code.Unauthenticated],
  [Refusal.REMOVED]: [`This device was removed from the computer. ${PAIR_AGAIN}`, Code.Unauthenticated],
  [Refusal.EXPIRED]: [`This pairing went unused for too long. ${PAIR_AGAIN}`, Code.Unauthenticated],
  [Refusal.WRONG_NETWORK]: [`This pairing does not work from this network. ${PAIR_AGAIN}`, Code.PermissionDenied],
};

const UNREACHABLE = [
  'The computer did not answer. Check that it is awake and on the same Wi-Fi, or run "compa doctor" on it.',
  Code.Unavailable,
] as const;

export type OutOfReach = "network" | "relay" | "computer";

const OUT_OF_REACH: Record<OutOfReach, string> = {
  network: "This device has no network. Turn on Wi-Fi or mobile data.",
  relay: "The relay cannot be reached. Check this device's internet connection; if that works, the relay is down.",
  computer: 'The computer did not answer. Check that it is awake and online, or run "compa doctor" on it.',
};

/** A sentence for a person, with the next step. */
export function describeOutOfReach(what: OutOfReach): string {
  return OUT_OF_REACH[what];
}

export function outOfReachError(what: OutOfReach): ConnectError {
  return new ConnectError(OUT_OF_REACH[what], Code.Unavailable);
}

/** Why there is no link. With no refusal, the computer was out of reach. */
export function linkError(refusal?: Refusal): ConnectError {
  const [message, code] = REFUSALS[refusal ?? Refusal.UNSPECIFIED] ?? UNREACHABLE;
  return new ConnectError(message, code);
}

/** The computer was not reached, so the call may or may not have run, and trying again may help. */
export function isOutOfReach(error: unknown): boolean {
  return error instanceof ConnectError && (error.code === Code.Unavailable || error.code === Code.Canceled);
}

/** A sentence for a person, with the next step. */
export function describeError(error: unknown): string {
  if (error instanceof ConnectError) return error.rawMessage;
  return error instanceof Error && error.message ? error.message : "Something went wrong. Try again.";
}
