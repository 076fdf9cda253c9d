import { File, Paths } from "expo-file-system";
import { deleteItemAsync, getItem, setItemAsync, WHEN_UNLOCKED_THIS_DEVICE_ONLY } from "expo-secure-store";
import type { Host, StorageKey } from "../host.ts";

// The device's key must not travel to another phone in a backup.
const KEYCHAIN = { keychainAccessible: WHEN_UNLOCKED_THIS_DEVICE_ONLY };

// The secure store may refuse a value over 2 kB, and a message can be longer.
const FILES: Partial<Record<StorageKey, string>> = {
  "compa.outbox": "outbox.json",
  "compa.task": "task.json",
  "compa.task-photos": "task-photos.json",
  "compa.comments": "comments.json",
};

function fileOf(key: StorageKey): File | undefined {
  const name = FILES[key];
  return name ? new File(Paths.document, name) : undefined;
}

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
    const file = fileOf(key);
    if (!file) return getItem(key, KEYCHAIN);
    return file.exists ? file.textSync() : null;
  },
  async write(key, value) {
    const file = fileOf(key);
    if (file) file.write(value ?? "");
    else await writeSecurely(key, value);
  },
};
