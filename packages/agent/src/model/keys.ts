// Keeps the models' keys out of child processes, and out of all that is stored or shown.
import { SERVER_KEY, VENDORS } from "./providers.ts";

export const KEY_MASK = "[key hidden]";
const NAMES = new Set([SERVER_KEY, "ANTHROPIC_AUTH_TOKEN", ...VENDORS.flatMap((vendor) => vendor.keyVariables)]);
/** A shorter value is a placeholder for a local server, such as "ollama", and is an ordinary word elsewhere. */
const SHORTEST_KEY = 8;

/** The longest first, since one may hold another. */
function keysIn(env: NodeJS.ProcessEnv): string[] {
  return [...NAMES]
    .map((name) => env[name]?.trim() ?? "")
    .filter((key) => key.length >= SHORTEST_KEY)
    .sort((a, b) => b.length - a.length);
}

/** Also without any other variable that holds a copy of one. */
export function withoutKeys(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const keys = keysIn(env);
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => !NAMES.has(name.toUpperCase()) && !keys.some((key) => value?.includes(key)),
    ),
  );
}

export function hideKeys(text: string, env: NodeJS.ProcessEnv): string {
  return keysIn(env).reduce((rest, key) => rest.replaceAll(key, KEY_MASK), text);
}
