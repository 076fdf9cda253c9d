/** The most that one message may hold, on any route. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const MAX_COMMAND_BYTES = 1024 * 1024;
export const MAX_NESTING = 100;
export const MAX_PENDING_REQUESTS = 1000;

/** For parsed JSON, which a recursive reader could otherwise overflow its stack on. */
export function isTooDeep(value: unknown, levels: number = MAX_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}
