import { randomBytes } from "node:crypto";
import type { Database } from "@compa/local/sqlite";
import type { PairedDevice } from "./device.ts";

type Flags = "plainHttp" | "needsNetwork" | "terminal";
type Lists = "workspaces" | "ancestors";
type Row = Omit<PairedDevice, Flags | Lists> & Record<Flags, number> & Record<Lists, string>;

function fromRow(row: Row): PairedDevice {
  const flags = { plainHttp: row.plainHttp === 1, needsNetwork: row.needsNetwork === 1, terminal: row.terminal === 1 };
  return { ...row, ...flags, workspaces: JSON.parse(row.workspaces), ancestors: JSON.parse(row.ancestors) };
}

function toRow(device: PairedDevice): Row {
  const flags = {
    plainHttp: Number(device.plainHttp),
    needsNetwork: Number(device.needsNetwork),
    terminal: Number(device.terminal),
  };
  const lists = { workspaces: JSON.stringify(device.workspaces), ancestors: JSON.stringify(device.ancestors) };
  return { ...device, ...flags, ...lists };
}

/** The paired devices. Every frame of a link looks one up, so they are held in memory and written through. */
export class DeviceStore {
  readonly #database: Database;
  readonly #byKey = new Map<string, PairedDevice>();
  readonly #watchers: (() => void)[] = [];

  constructor(database: Database) {
    this.#database = database;
    const rows: Row[] = database
      .prepare(
        `SELECT public_key AS publicKey, id, name, scope, paired_at AS pairedAt, last_seen_at AS lastSeenAt,
           renewed_at AS renewedAt, plain_http AS plainHttp, only_from AS onlyFrom, needs_network AS needsNetwork,
           workspaces, given_name AS givenName, ancestors, terminal
         FROM devices ORDER BY paired_at`,
      )
      .all();
    for (const row of rows) this.#byKey.set(row.publicKey, fromRow(row));
  }

  /** Expired ones too, which are kept so that they can be told why they are refused. */
  all(): PairedDevice[] {
    return [...this.#byKey.values()];
  }

  get(publicKey: string): PairedDevice | undefined {
    return this.#byKey.get(publicKey);
  }

  onChange(watcher: () => void): void {
    this.#watchers.push(watcher);
  }

  /** Short, because people type it. */
  unusedId(): string {
    const id = randomBytes(4).toString("hex");
    return this.all().some((device) => device.id === id) ? this.unusedId() : id;
  }

  save(device: PairedDevice): void {
    this.#database
      .prepare(
        `INSERT OR REPLACE INTO devices
           (public_key, id, name, scope, paired_at, last_seen_at, renewed_at, plain_http, only_from, needs_network,
            workspaces, given_name, ancestors, terminal)
         VALUES (:publicKey, :id, :name, :scope, :pairedAt, :lastSeenAt, :renewedAt, :plainHttp, :onlyFrom, :needsNetwork,
           :workspaces, :givenName, :ancestors, :terminal)`,
      )
      .run(toRow(device));
    this.#byKey.set(device.publicKey, device);
    for (const watcher of this.#watchers) watcher();
  }

  remove({ publicKey }: PairedDevice): void {
    this.#database.prepare("DELETE FROM devices WHERE public_key = ?").run(publicKey);
    this.#byKey.delete(publicKey);
    for (const watcher of this.#watchers) watcher();
  }
}
