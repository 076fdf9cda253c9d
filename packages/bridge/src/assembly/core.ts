import type { Home } from "@compa/local/home";
import type { Database } from "@compa/local/sqlite";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import type { Api } from "../server/api.ts";

/** What every group of parts is built on. */
export interface Core {
  home: Home;
  database: Database;
  settings: Settings;
  api: Api;
  log: Log;
  now(): number;
  /** Aborts when the bridge stops. */
  signal: AbortSignal;
  /** Registers how a part is undone. The last one registered goes first. */
  onStop(undo: () => unknown): void;
}
