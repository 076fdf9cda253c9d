import { decodeFrame, encodeFrame, type Frame, MAX_RECORD_BYTES, weigh } from "./frame.ts";
import { Assembler, CREDIT_DUE_BYTES, Lane, Outbox } from "./lanes.ts";
import type { Session } from "./noise.ts";

const HEARTBEAT_CHECK_MS = 2500;
const PING_AFTER_MS = 7000;
const DEAD_AFTER_MS = 20_000;
/** Far more than well-behaved ends queue: a peer that gets here is calling without reading the replies. */
const MAX_QUEUED_PACKETS = 16_384;

/** `closed`: by this end. `silent`: no heartbeat. `broken`: a record did not open, or broke the rules. */
export type Ending = "closed" | "silent" | "broken";

export interface LinkEvents {
  /** `take` has a record for the carrier. */
  ready(): void;
  /** A frame opened, so the peer holds the keys and is there now. Comes before the frame's packets. */
  heard(): void;
  /** Throwing ends the link as broken. */
  packet(lane: Lane, bytes: Uint8Array): void;
  ended(ending: Ending): void;
}

/**
 * Packets in lanes, as sealed frames with flow control and heartbeats. The carrier hands records to `receive` and
 * pulls them with `take`, so a frame is filled as late as can be, with whatever is most urgent by then.
 */
export class Link {
  readonly #session: Session;
  readonly #events: LinkEvents;
  readonly #outbox = new Outbox();
  readonly #assembler = new Assembler();
  readonly #heartbeat = setInterval(() => this.#checkHeartbeat(), HEARTBEAT_CHECK_MS);
  #heardAt = Date.now();
  #credit = 0;
  #pingDue = false;
  #pongDue = false;
  #ended = false;

  constructor(session: Session, events: LinkEvents) {
    this.#session = session;
    this.#events = events;
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Returns a promise if the lane is backed up, which resolves when it no longer is or the link has ended. */
  send(lane: Lane, packet: Uint8Array): Promise<void> | undefined {
    if (this.#outbox.packetCount >= MAX_QUEUED_PACKETS) this.#end("broken");
    if (this.#ended) return undefined;
    const backlog = this.#outbox.add(lane, packet);
    this.#events.ready();
    return backlog;
  }

  /** Asks for a sign of life, which arrives as `heard`. Ends a link that has been silent for too long already. */
  ping(): void {
    if (!this.#alive()) return;
    this.#pingDue = true;
    this.#events.ready();
  }

  /** The next record, which the carrier must deliver in order. Last words can be taken after the end. */
  take(): Uint8Array | undefined {
    if (!this.#hasFrame()) return undefined;
    const frame: Frame = { ping: this.#pingDue, credit: this.#credit, pieces: this.#outbox.takePieces() };
    this.#pingDue = this.#pongDue = false;
    this.#credit = 0;
    return this.#session.sending.seal(encodeFrame(frame));
  }

  receive(record: Uint8Array): void {
    if (!this.#alive()) return;
    try {
      if (record.length > MAX_RECORD_BYTES) throw new RangeError("A record is over the limit.");
      this.#read(decodeFrame(this.#session.receiving.open(record)));
    } catch {
      this.#end("broken");
    }
    if (!this.#ended && this.#hasFrame()) this.#events.ready();
  }

  /** Drops all that is queued. `lastWords` is a packet to go in its place. */
  close(lastWords?: Uint8Array): void {
    this.#end("closed", lastWords);
  }

  #read({ ping, credit, pieces }: Frame): void {
    this.#heardAt = Date.now();
    this.#outbox.credit(credit);
    this.#credit += weigh(pieces);
    this.#pongDue ||= ping;
    this.#events.heard();
    for (const piece of pieces) {
      if (this.#ended) return;
      const packet = this.#assembler.add(piece);
      if (packet) this.#events.packet(piece.lane, packet);
    }
  }

  #hasFrame(): boolean {
    if (this.#outbox.ready) return true;
    return !this.#ended && (this.#pingDue || this.#pongDue || this.#credit >= CREDIT_DUE_BYTES);
  }

  /** By the wall clock, which runs on while a machine sleeps: a frame that waited out a sleep must not count. */
  #silence(): number {
    return Math.abs(Date.now() - this.#heardAt);
  }

  #alive(): boolean {
    if (this.#silence() >= DEAD_AFTER_MS) this.#end("silent");
    return !this.#ended;
  }

  #checkHeartbeat(): void {
    if (this.#silence() >= PING_AFTER_MS) this.ping();
  }

  #end(ending: Ending, lastWords?: Uint8Array): void {
    if (this.#ended) return;
    this.#ended = true;
    clearInterval(this.#heartbeat);
    this.#outbox.clear();
    if (lastWords) this.#outbox.add(Lane.Control, lastWords);
    this.#events.ended(ending);
  }
}
