import type { Pairing } from "@compa/client";
import type { Host, StorageKey } from "../host.ts";
import type { Preferences, Store, Unsent } from "./store.ts";

function read(host: Host, key: StorageKey): object {
  try {
    const value: unknown = JSON.parse(host.storage.read(key) ?? "null");
    return typeof value === "object" && value ? value : {};
  } catch {
    // Blocked or damaged storage is the same as none: the next write says so, or repairs it.
    return {};
  }
}

function isPairing(value: object): value is Pairing {
  return "bridgeKey" in value && typeof value.bridgeKey === "string" && "computer" in value;
}

export function savedPairing(host: Host): Pairing | undefined {
  const value = read(host, "compa.pairing");
  return isPairing(value) ? value : undefined;
}

export function savedPreferences(host: Host): Preferences {
  const value = read(host, "compa.preferences");
  const theme = "theme" in value ? value.theme : undefined;
  return {
    sound: !("sound" in value) || value.sound !== false,
    theme: theme === "light" || theme === "dark" ? theme : "system",
  };
}

function isUnsent(value: unknown): value is Unsent {
  const fields = new Map(Object.entries(value ?? {}));
  return ["key", "bridgeKey", "session", "text"].every((name) => typeof fields.get(name) === "string");
}

export function savedOutbox(host: Host): Unsent[] {
  return Object.values(read(host, "compa.outbox")).filter(isUnsent);
}

/** Never fails: the app goes on from memory, and says that it will forget. */
export async function save(host: Host, store: Store, key: StorageKey, value: object | undefined): Promise<void> {
  try {
    await host.storage.write(key, value ? JSON.stringify(value) : null);
  } catch {
    store.setState({ storageBlocked: true });
  }
}
