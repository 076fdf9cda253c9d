import { Code, ConnectError } from "@connectrpc/connect";
import type { Settings } from "../journal/settings.ts";

const SWITCH = { initial: "on", valid: /^(on|off)$/, expected: "on or off" };

const PREFERENCES = [
  {
    name: "retention-days",
    description: "Days after which timelines are deleted. Decisions are kept for good",
    initial: "30",
    valid: /^[1-9]\d{0,4}$/,
    expected: "a whole number from 1 to 99999",
  },
  { name: "keep-awake", description: "Keep the computer awake while a session works or waits", ...SWITCH },
  { name: "auto-away", description: "Turn Away on after 2 minutes without input at the desk", ...SWITCH },
  { name: "guard", description: "Ask before a critical action, even in an agent's auto or bypass mode", ...SWITCH },
  {
    name: "checkpoint-mb",
    description: "Megabytes that all checkpoints may take. The oldest are deleted first",
    initial: "2048",
    valid: /^[1-9]\d{0,6}$/,
    expected: "a whole number from 1 to 9999999",
  },
] as const;

type Preference = (typeof PREFERENCES)[number];

function find(name: string): Preference {
  const found = PREFERENCES.find((preference) => preference.name === name);
  if (found) return found;
  const names = PREFERENCES.map((preference) => preference.name).join(", ");
  throw new ConnectError(`There is no such setting. Name one of: ${names}.`, Code.InvalidArgument);
}

/** The settings that are the owner's to change. */
export class Preferences {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get(name: Preference["name"]): string {
    return this.#settings.get(name) ?? find(name).initial;
  }

  /** All of them, unless one is named. */
  list(only: string): { name: string; value: string; description: string }[] {
    const listed = only ? [find(only)] : PREFERENCES;
    return listed.map(({ name, description }) => ({ name, value: this.get(name), description }));
  }

  set(name: string, value: string): void {
    const { name: known, valid, expected } = find(name);
    if (!valid.test(value)) throw new ConnectError(`Set ${known} to ${expected}.`, Code.InvalidArgument);
    this.#settings.set(known, value);
  }
}
