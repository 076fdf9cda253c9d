import type { Diff } from "@agentclientprotocol/sdk";
import { hideKeys, KEY_MASK } from "../model/keys.ts";

/** Longer than any key. */
const MAX_HELD = 512;

/** Keeps the providers' keys out of all that is stored, shown, run or told to the model. */
export class Secrecy {
  readonly #env: NodeJS.ProcessEnv;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  /** For plain JSON. */
  hide<Value>(value: Value): Value {
    const json: string | undefined = JSON.stringify(value);
    if (json === undefined) return value;
    return JSON.parse(json, (_, part: unknown) => {
      if (typeof part === "string") return hideKeys(part, this.#env);
      if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
      return Object.fromEntries(Object.entries(part).map(([name, inner]) => [hideKeys(name, this.#env), inner]));
    });
  }

  /** Whether an edit puts the mask where a key was. Its card would show no change there, and the key would be lost. */
  isOverwritten({ oldText, newText }: Diff): boolean {
    const old = oldText ?? "";
    return hideKeys(old, this.#env) !== old && newText.split(KEY_MASK).length > old.split(KEY_MASK).length;
  }

  /** Splits streamed text into what can be shown now, and a last word that may be the start of a key. */
  split(streamed: string): [ready: string, held: string] {
    const text = hideKeys(streamed, this.#env);
    let end = text.length;
    while (end > text.length - MAX_HELD && /[!-~]/.test(text[end - 1] ?? "")) end--;
    return [text.slice(0, end), text.slice(end)];
  }
}
