import type { Database } from "@compa/local/sqlite";
import type { Devices } from "../devices/index.ts";
import type { Inbox } from "../inbox/inbox.ts";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import type { OriginalOf } from "../server/access.ts";
import type { SessionLog } from "../sessions/session-log.ts";
import type { Sessions } from "../sessions/sessions.ts";

/** What push needs of the bridge. */
export interface PushParts {
  database: Database;
  settings: Settings;
  inbox: Inbox;
  sessions: Sessions;
  sessionLog: SessionLog;
  devices: Pick<Devices, "paired" | "addresses">;
  originalOf: OriginalOf;
  log: Log;
  now(): number;
  listener: { readonly port: number };
  /** Aborts when the bridge stops. */
  signal: AbortSignal;
}
