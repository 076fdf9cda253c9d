import { type Request, State } from "@compa/proto/request";
import type { Holds } from "../inbox/holds.ts";
import type { Inbox } from "../inbox/inbox.ts";
import type { Intake } from "../inbox/intake.ts";
import { type Closing, LONGEST_WAIT_MS, requestId } from "../inbox/request.ts";
import { cardTitleOf } from "../inbox/title.ts";
import type { Source } from "../policy/subject.ts";
import type { Asking } from "./handle.ts";

export interface RequestParts {
  inbox: Inbox;
  intake: Intake;
  holds: Holds;
}

/** The requests of one session. */
export class SessionRequests {
  readonly #parts: RequestParts;
  readonly #pending = new Set<string>();
  /** Replaced each time, so that a request which was being rated meanwhile can tell. */
  #lastClosing: Closing | undefined;

  constructor(parts: RequestParts) {
    this.#parts = parts;
  }

  get any(): boolean {
    return this.#pending.size > 0;
  }

  has(session: string, key: string): boolean {
    return this.#parts.inbox.find(requestId(session, key)) !== undefined;
  }

  async ask(source: Source, asking: Asking): Promise<Request | undefined> {
    const { inbox, intake, holds } = this.#parts;
    const closingBefore = this.#lastClosing;
    const admitted = await intake.open(requestId(source.session, asking.key), () => {
      const { waitMs = LONGEST_WAIT_MS, ...draft } = asking.draft();
      return { ...draft, ...source, title: draft.title ?? cardTitleOf(draft.action, source.workspace), waitMs };
    });
    const { id } = admitted.request;
    if (this.#lastClosing && this.#lastClosing !== closingBefore) inbox.close(id, this.#lastClosing);
    asking.onOpen?.(admitted.request);
    const settled = await holds.wait(inbox.get(id), asking);
    return settled && intake.release(settled, admitted);
  }

  /** Returns whether it is, or was until now, one of those that wait. */
  follow({ id, status }: Request): boolean {
    if (status?.state !== State.PENDING) return this.#pending.delete(id);
    this.#pending.add(id);
    return true;
  }

  closeAll(closing: Closing): void {
    this.#lastClosing = { ...closing };
    for (const id of [...this.#pending]) this.#parts.inbox.close(id, closing);
  }
}
