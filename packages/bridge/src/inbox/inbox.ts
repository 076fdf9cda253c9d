import { MAX_PENDING_REQUESTS } from "@compa/local/limits";
import type { AnswerRequest } from "@compa/proto/inbox";
import type { Answer, Details, Request, Status } from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Audit } from "../audit/audit.ts";
import type { Append, Journal } from "../journal/journal.ts";
import { type Caller, reaches } from "../server/access.ts";
import { readGivenAnswer } from "./given-answer.ts";
import { answeredStatus, answerRequest, type Closing, closedStatus, type Draft, openRequest } from "./request.ts";
import type { RequestStore } from "./request-store.ts";

export interface Answered {
  accepted: boolean;
  status: Status | undefined;
}

/** The pending requests. Each change is in the journal before anyone learns of it. */
export class Inbox {
  /** A last chance to close a request whose agent has moved on. */
  beforeAnswer: ((request: Request) => void) | undefined;
  readonly #listeners: ((request: Request) => void)[] = [];
  readonly #journal: Journal;
  readonly #store: RequestStore;
  readonly #audit: Audit;
  readonly #now: () => number;
  readonly #pending: Map<string, Request>;

  constructor(journal: Journal, store: RequestStore, audit: Audit, now: () => number) {
    this.#journal = journal;
    this.#store = store;
    this.#audit = audit;
    this.#now = now;
    this.#pending = new Map(store.pending().map((request) => [request.id, request]));
  }

  /** `listener` gets each request as it opens, and again whenever its status changes. */
  subscribe(listener: (request: Request) => void): void {
    this.#listeners.push(listener);
  }

  /** Oldest first. */
  pending(): Request[] {
    return [...this.#pending.values()];
  }

  find(id: string): Request | undefined {
    return this.#pending.get(id) ?? this.#store.get(id);
  }

  isPending(id: string): boolean {
    return this.#pending.has(id);
  }

  /** To a `caller`, a request outside its workspaces does not exist. */
  get(id: string, caller?: Caller): Request {
    const request = this.find(id);
    if (request && (!caller || reaches(caller, request.workspace))) return request;
    throw new ConnectError('There is no such request. List them with "compa inbox".', Code.NotFound);
  }

  /** Opens the request with this id, unless it was opened before. With a rule's `answer` it never waits. */
  open(id: string, draft: Draft, answer?: Answer): Request {
    const known = this.find(id);
    if (known) return known;
    if (!answer && this.#pending.size >= MAX_PENDING_REQUESTS) {
      throw new ConnectError("1,000 requests are already waiting. Answer some first.", Code.ResourceExhausted);
    }
    const request = openRequest(id, draft, this.#now());
    if (answer) {
      request.status = answeredStatus(answer, request.createdAt);
      this.#settle(request, request.status, (append) => this.#store.add(append, request));
      return request;
    }
    this.#journal.commit((append) => this.#store.add(append, request));
    this.#pending.set(id, request);
    this.#tell(request);
    return request;
  }

  /** Does nothing to a request that is already settled: nobody saw them. */
  addDetails(id: string, details: Details): void {
    const request = this.#pending.get(id);
    if (!request || request.details) return;
    this.#journal.commit((append) => this.#store.detail(append, request, details, this.#now()));
    this.#pending.set(id, { ...request, details });
  }

  /** `onWinning` runs just before an answer that wins is stored. If it throws, the request stays pending. */
  answer(given: AnswerRequest, caller: Caller, onWinning?: () => void): Answered {
    const before = this.get(given.requestId, caller);
    const answer = readGivenAnswer(before, given, caller);
    this.beforeAnswer?.(before);
    const request = this.get(given.requestId);
    const outcome = answerRequest(request, answer, given.digest, this.#now());
    switch (outcome.kind) {
      case "stale":
        throw new ConnectError("That is not the request that is waiting. Read it again.", Code.FailedPrecondition);
      case "already-settled":
        return { accepted: outcome.won, status: request.status };
      case "settled":
        if (outcome.won) onWinning?.();
        this.#settle(request, outcome.status);
        return { accepted: outcome.won, status: outcome.status };
    }
  }

  /** Does nothing to a request that is already settled. */
  close(id: string, closing: Closing): void {
    const request = this.#pending.get(id);
    if (request) this.#settle(request, closedStatus(closing, this.#now()));
  }

  /** The agent took the answer; or, with a `failure` sentence, it did not. */
  markDelivered(id: string, failure = ""): void {
    let changed: Request | undefined;
    const store = (append: Append): void => {
      const request = this.#store.get(id);
      if (!request?.status?.answer || request.status.delivered) return;
      const status = { ...request.status, delivered: !failure, reason: failure };
      this.#store.change(append, request, status, this.#now());
      changed = { ...request, status };
    };
    this.#journal.commitSoon(store, () => changed && this.#tell(changed));
  }

  #settle(request: Request, status: Status, first?: (append: Append) => void): void {
    let committed = (): void => {};
    this.#journal.commit((append) => {
      first?.(append);
      this.#store.change(append, request, status, status.settledAt);
      const link = this.#audit.add(request.id);
      committed = () => this.#audit.committed(link);
    });
    committed();
    this.#pending.delete(request.id);
    this.#tell({ ...request, status });
  }

  #tell(request: Request): void {
    for (const listener of this.#listeners) listener(request);
  }
}
