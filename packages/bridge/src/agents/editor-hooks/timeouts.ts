/** In seconds, for a hook that may be held while the person is away, and for one that only reports. */
export const HELD_SECONDS = 86_400;
export const REPORT_SECONDS = 10;

/** Just under the timeout, so that we let go before the editor ends the hook, which some count as a denial. */
export const HOLD_MS = (HELD_SECONDS - 30) * 1000;
