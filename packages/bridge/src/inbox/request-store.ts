import { create } from "@bufbuild/protobuf";
import { StatusChangeSchema } from "@compa/proto/inbox";
import type { Request, Status } from "@compa/proto/request";
import { type Append, decodeBody } from "../journal/journal.ts";
import type { Database, Statement } from "../journal/sqlite.ts";

const PAGE_BYTES = 256 * 1024;
const PAGE_REQUESTS = 50;

const SELECT = `SELECT settled, opening.body AS opening, change.body AS change FROM requests
  JOIN entries AS opening ON opening.sequence = opened
  LEFT JOIN entries AS change ON change.sequence = latest`;

interface Row {
  settled: number | null;
  opening: Uint8Array;
  change: Uint8Array | null;
}

function toRequest(row: Row): Request {
  const opening = decodeBody(row.opening);
  if (opening.case !== "opened") throw new Error("The requests table points at the wrong entry.");
  const change = row.change && decodeBody(row.change);
  return change?.case === "changed" ? { ...opening.value, status: change.value.status } : opening.value;
}

/** Writes requests to the journal, and keeps the table that finds their entries again. */
export class RequestStore {
  readonly #insert: Statement;
  readonly #update: Statement;
  readonly #byId: Statement;
  readonly #pending: Statement;
  readonly #settledBefore: Statement;

  constructor(database: Database) {
    this.#insert = database.prepare("INSERT INTO requests (id, opened) VALUES (?, ?)");
    this.#update = database.prepare("UPDATE requests SET settled = coalesce(settled, ?), latest = ? WHERE id = ?");
    this.#byId = database.prepare(`${SELECT} WHERE id = ?`);
    this.#pending = database.prepare(`${SELECT} WHERE settled IS NULL ORDER BY opened`);
    this.#settledBefore = database.prepare(`${SELECT} WHERE settled < ? ORDER BY settled DESC LIMIT 1`);
  }

  add(append: Append, request: Request): void {
    const { id, workspace, session, createdAt } = request;
    this.#insert.run(id, append({ at: createdAt, workspace, session, event: { case: "opened", value: request } }));
  }

  change(append: Append, { id, workspace, session }: Request, status: Status, at: number): void {
    const value = create(StatusChangeSchema, { requestId: id, status });
    const sequence = append({ at, workspace, session, event: { case: "changed", value } });
    this.#update.run(sequence, sequence, id);
  }

  get(id: string): Request | undefined {
    const row: Row | undefined = this.#byId.get(id);
    return row && toRequest(row);
  }

  pending(): Request[] {
    return this.#pending.all().map(toRequest);
  }

  /** Settled requests, the last settled first. `next` is the `before` of the following page, if there is one. */
  settled(before: number): { requests: Request[]; next?: number } {
    const requests: Request[] = [];
    let bytes = 0;
    for (let next = before; ; ) {
      const row: Row | undefined = this.#settledBefore.get(next);
      if (!row?.settled) return { requests };
      bytes += row.opening.length + (row.change?.length ?? 0);
      if (requests.length === PAGE_REQUESTS || (requests.length > 0 && bytes > PAGE_BYTES)) return { requests, next };
      requests.push(toRequest(row));
      next = row.settled;
    }
  }
}
