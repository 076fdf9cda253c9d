import type { Database } from "@compa/local/sqlite";

type SettingName =
  | "journal_id"
  | "port"
  | "audit"
  | "away"
  | "guard"
  | "paused"
  | "static_key"
  | "push-key"
  | `push-server-${"ntfy" | "web" | "expo"}`
  | "hosts"
  | "relay"
  | "roots"
  | "worktrees"
  | `worktree-setup ${string}`
  | "https"
  | "checkpoint-mb"
  | "retention-days"
  | "keep-awake"
  | "auto-away";

/** Single values that the bridge keeps across restarts. */
export class Settings {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  get(name: SettingName): string | undefined {
    return this.#database.prepare("SELECT value FROM settings WHERE name = ?").get(name)?.value;
  }

  set(name: SettingName, value: string): void {
    this.#database.prepare("INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)").run(name, value);
  }

  /** The stored value, which `make` supplies the first time. */
  ensure(name: SettingName, make: () => string): string {
    const stored = this.get(name);
    if (stored !== undefined) return stored;
    const made = make();
    this.set(name, made);
    return made;
  }
}
