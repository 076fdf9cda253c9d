import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { AnswererSchema } from "@compa/proto/request";
import { type Attachment, Delivery, type Item, ItemSchema } from "@compa/proto/session";
import { Code, ConnectError } from "@connectrpc/connect";
import type { FollowUpCommand } from "./handle.ts";
import type { SessionLog } from "./session-log.ts";

const MAX_QUEUED = 20;
const MAX_LENGTH = 100_000;
const KEY = /^[\x21-\x7e]{1,200}$/;

export interface NewFollowUp {
  key: string;
  text: string;
  by: MessageInitShape<typeof AnswererSchema>;
  attachments?: Attachment[];
}

/** Throws unless it could be queued in some session. */
export function checkFollowUp({ key, text }: Pick<NewFollowUp, "key" | "text">, hasAttachments: boolean): void {
  if (!KEY.test(key)) throw new ConnectError("Send a new random key with each follow-up.", Code.InvalidArgument);
  if ((text.trim() === "" && !hasAttachments) || text.length > MAX_LENGTH) {
    throw new ConnectError("Write a message of 1 to 100,000 characters.", Code.InvalidArgument);
  }
}

/** One session's queue of follow-ups. Each change is on disk before it has any effect. */
export class FollowUps {
  readonly #session: string;
  readonly #log: SessionLog;
  #queue: Item[] = [];

  constructor(session: string, log: SessionLog) {
    this.#session = session;
    this.#log = log;
  }

  get waiting(): boolean {
    return this.#queue.length > 0;
  }

  /** The one that `take` would give. */
  get oldest(): Item | undefined {
    return this.#queue[0];
  }

  /** Takes up one that an earlier bridge queued. */
  restore(item: Item): void {
    this.#queue.push(item);
  }

  /** Returns its item's id. One that was added before is not added again, whatever `refusal` says by now. */
  add({ key, text, by, attachments = [] }: NewFollowUp, refusal: string, at: number): string {
    const id = `follow-up:${key}`;
    if (KEY.test(key) && this.#log.item(this.#session, id)) return id;
    checkFollowUp({ key, text }, attachments.length > 0);
    if (refusal) throw new ConnectError(refusal, Code.FailedPrecondition);
    if (this.#queue.length >= MAX_QUEUED) {
      throw new ConnectError(`${MAX_QUEUED} messages are already queued. Cancel one, or wait.`, Code.ResourceExhausted);
    }
    const kind = { case: "followUp" as const, value: { delivery: Delivery.QUEUED, by, attachments } };
    const item = create(ItemSchema, { id, at, text, kind });
    this.#log.putItemDurably(this.#session, item);
    this.#queue.push(item);
    return id;
  }

  /** It moves to the place in the timeline where the agent got it. */
  take(at: number): FollowUpCommand | undefined {
    const [item] = this.#queue;
    if (!item) return undefined;
    this.#settle({ ...item, at, order: 0 }, Delivery.DELIVERED, "");
    return { kind: "follow-up", id: item.id, text: item.text };
  }

  fail(id: string, reason: string): void {
    const item = this.#log.item(this.#session, id);
    if (item) this.#settle(item, Delivery.FAILED, reason);
  }

  failAll(reason: string): void {
    for (const { id } of this.#queue) this.fail(id, reason);
  }

  cancel(id: string): void {
    const { kind } = this.#log.item(this.#session, id) ?? {};
    if (kind?.case !== "followUp" || kind.value.delivery === Delivery.DELIVERED) {
      throw new ConnectError("That message is no longer queued. Send another to correct it.", Code.FailedPrecondition);
    }
    if (kind.value.delivery === Delivery.QUEUED) this.fail(id, "Cancelled.");
  }

  #settle(item: Item, delivery: Delivery, reason: string): void {
    if (item.kind.case !== "followUp") return;
    const kind = { ...item.kind, value: { ...item.kind.value, delivery, reason } };
    this.#log.putItemDurably(this.#session, { ...item, kind });
    this.#queue = this.#queue.filter(({ id }) => id !== item.id);
  }
}
