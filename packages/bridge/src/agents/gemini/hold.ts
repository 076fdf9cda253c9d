/** The longest that a hook keeps Gemini waiting for someone who is away. */
export const HOLD_MS = 60 * 60_000;
