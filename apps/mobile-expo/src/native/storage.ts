import { File, Paths } from "expo-file-system";
import { deleteItemAsync, getItem, setItemAsync, WHEN_UNLOCKED_THIS_DEVICE_ONLY } from "expo-secure-store";
import type { Host } from "../host.ts";

// The device's key must not travel to another phone in a backup.
const KEYCHAIN = { keychainAccessible: WHEN_UNLOCKED_THIS_DEVICE_ONLY };

// The secure store may refuse a value over 2 kB, and a message can be longer.
const outbox = (): File => new File(Paths.document, "outbox.json");

/** A write to the secure store takes a while, and a read in that time must already see it. */
const writing = new Map<string, { value: string | null }>();
let lastWrite: Promise<unknown> = Promise.resolve();

async function writeSecurely(key: string, value: string | null): Promise<void> {
  const entry = { value };
  writing.set(key, entry);
  const write = lastWrite.then(() =>
    value === null ? deleteItemAsync(key, KEYCHAIN) : setItemAsync(key, value, KEYCHAIN),
  );
  lastWrite = write.catch(() => undefined);
  try {
    await write;
  } finally {
    if (writing.get(key) === entry) writing.delete(key);
  }
}

export const storage: Host["storage"] = {
  read(key) {
    const unfinished = writing.get(key);
    if (unfinished) return unfinished.value;
    if (key !== "compa.outbox") return getItem(key, KEYCHAIN);
    return outbox().exists ? outbox().textSync() : null;
  },
  async write(key, value) {
    if (key === "compa.outbox") outbox().write(value ?? "");
    else await writeSecurely(key, value);
  },
};
