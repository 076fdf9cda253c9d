import { File, Paths } from "expo-file-system";
import { deleteItemAsync, getItem, setItemAsync, WHEN_UNLOCKED_THIS_DEVICE_ONLY } from "expo-secure-store";
import type { Host } from "../host.ts";

// The device's key must not travel to another phone in a backup.
const KEYCHAIN = { keychainAccessible: WHEN_UNLOCKED_THIS_DEVICE_ONLY };

// The secure store may refuse a value over 2 kB, and a message can be longer.
const outbox = (): File => new File(Paths.document, "outbox.json");

export const storage: Host["storage"] = {
  read(key) {
    if (key !== "compa.outbox") return getItem(key, KEYCHAIN);
    return outbox().exists ? outbox().textSync() : null;
  },
  async write(key, value) {
    if (key === "compa.outbox") outbox().write(value ?? "");
    else await (value === null ? deleteItemAsync(key, KEYCHAIN) : setItemAsync(key, value, KEYCHAIN));
  },
};
