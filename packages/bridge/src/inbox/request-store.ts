import { create } from "@bufbuild/protobuf";
import type { Database, Statement } from "@compa/local/sqlite";
import { DetailsChangeSchema, StatusChangeSchema } from "@compa/proto/inbox";
import type { Details, Request, Status } from "@compa/proto/request";
import { type Append, decodeBody } from "../journal/journal.ts";

const PAGE_BYTES = 256 * 1024;
const PAGE_REQUESTS = 50;
/** How many of other workspaces' requests one page may pass over. */
const PAGE_SKIPS = 5000;

const SELECT = `SELECT settled, opening.workspace, opening.body AS opening, change.body AS change,
  (SELECT body FROM entries WHERE sequence = detailed) AS detailing FROM requests
  JOIN entries AS opening ON opening.sequence = opened
  LEFT JOIN entries AS change ON change.sequence = latest`;

interface Bodies {
  opening: Uint8Array;
  detailing: Uint8Array | null;
  change: Uint8Array | null;
}

type Row = Bodies & { settled: number | null; workspace: string };

export function toRequest(bodies: Bodies): Request {
  const opening = decodeBody(bodies.opening);
  if (opening.case !== "opened") throw new Error("The requests table points at the wrong entry.");
  const request = opening.value;
  for (const event of [bodies.detailing, bodies.change].map((body) => body && decodeBody(body))) {
    if (event?.case === "detailed") request.details = event.value.details;
    if (event?.case === "changed") request.status = event.value.status;
  }
  return request;
}

/** Writes requests to the journal, and keeps the table that finds their entries again. */
export class RequestStore {
  readonly #insert: Statement;
  readonly #update: Statement;
  readonly #detail: Statement;
  readonly #byId: Statement;
  readonly #pending: Statement;
  readonly #settledBefore: Statement;

  constructor(database: Database) {
    this.#insert = database.prepare("INSERT INTO requests (id, opened) VALUES (?, ?)");
    this.#update = database.prepare("UPDATE requests SET settled = coalesce(settled, ?), latest = ? WHERE id = ?");
    this.#detail = database.prepare("UPDATE requests SET detailed = ? WHERE id = ?");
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

  detail(append: Append, { id, workspace, session }: Request, details: Details, at: number): void {
    const value = create(DetailsChangeSchema, { requestId: id, details });
    this.#detail.run(append({ at, workspace, session, event: { case: "detailed", value } }), id);
  }

  get(id: string): Request | undefined {
    const row: Row | undefined = this.#byId.get(id);
    return row && toRequest(row);
  }

  pending(): Request[] {
    return this.#pending.all().map(toRequest);
  }

  /** Settled requests, the last settled first. `next` is the `before` of the following page, if there is one. */
  settled(before: number, isVisible: (workspace: string) => boolean): { requests: Request[]; next?: number } {
    const requests: Request[] = [];
    let bytes = 0;
    let skipped = 0;
    for (let next = before; ; ) {
      const row: Row | undefined = this.#settledBefore.get(next);
      if (!row?.settled) return { requests };
      if (isVisible(row.workspace)) {
        bytes += row.opening.length + (row.change?.length ?? 0);
        if (requests.length === PAGE_REQUESTS || (requests.length > 0 && bytes > PAGE_BYTES)) return { requests, next };
        requests.push(toRequest(row));
      } else if (++skipped > PAGE_SKIPS) return { requests, next };
      next = row.settled;
    }
  }
}
