import { MAX_NESTING } from "./limits.ts";

/** For parsed JSON, which a recursive reader could otherwise overflow its stack on. */
export function isTooDeep(value: unknown, levels: number = MAX_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isTooDeep(inner, levels - 1));
}
