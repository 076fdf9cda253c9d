import { join } from "node:path";
import type { Home } from "@compa/local/home";

/** `connect` writes it, with the address of Codex's daemon. Without it we never dial. */
export function consentFile(home: Home): string {
  return join(home.dir, "codex-daemon.json");
}
