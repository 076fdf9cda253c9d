import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import { concatBytes } from "./bytes.ts";
import { FRAME_ROOM, PIECE_HEADER_BYTES, type Piece } from "./frame.ts";

/** Most urgent first. Within a lane, packets keep their order. */
export enum Lane {
  Control,
  Command,
  Feed,
  Bulk,
}

/** A lane waits while this much is in flight on the whole link, which leaves room for the lanes above it. */
const WINDOWS = [Number.POSITIVE_INFINITY, 512 * 1024, 384 * 1024, 128 * 1024];
/** Under the smallest window, or both ends could wait for each other. */
export const CREDIT_DUE_BYTES = 64 * 1024;

const MAX_PACKET_BYTES = MAX_MESSAGE_BYTES + 1024;
/** Keeps the number of pieces that a receiver holds in proportion to their bytes. */
const MIN_PART_BYTES = 1024;

interface Queue {
  window: number;
  packets: Uint8Array[];
  bytes: number;
  waiting: (() => void)[];
}

/** Packets that wait for a frame. */
export class Outbox {
  readonly #queues: Queue[] = WINDOWS.map((window) => ({ window, packets: [], bytes: 0, waiting: [] }));
  #inFlight = 0;

  get ready(): boolean {
    return this.#queues.some((queue) => queue.packets.length > 0 && this.#inFlight < queue.window);
  }

  get packetCount(): number {
    return this.#queues.reduce((count, queue) => count + queue.packets.length, 0);
  }

  /** Returns a promise if the lane is now backed up; a producer waits for it before making more. */
  add(lane: Lane, packet: Uint8Array): Promise<void> | undefined {
    const queue = this.#queues[lane];
    if (!queue) throw new RangeError(`There is no lane ${lane}.`);
    queue.packets.push(packet);
    queue.bytes += PIECE_HEADER_BYTES + packet.length;
    return queue.bytes > FRAME_ROOM ? new Promise((resolve) => queue.waiting.push(resolve)) : undefined;
  }

  credit(bytes: number): void {
    if (bytes > this.#inFlight) throw new RangeError("The peer gave credit for more than was sent.");
    this.#inFlight -= bytes;
  }

  /** As much as one frame holds and the windows allow. */
  takePieces(): Piece[] {
    const pieces: Piece[] = [];
    let room = FRAME_ROOM;
    this.#queues.forEach((queue, lane) => {
      for (let packet = queue.packets[0]; packet && this.#inFlight < queue.window; packet = queue.packets[0]) {
        const space = room - PIECE_HEADER_BYTES;
        const last = packet.length <= space;
        if (!last && space < MIN_PART_BYTES) break;
        const bytes = last ? packet : packet.subarray(0, space);
        if (last) queue.packets.shift();
        else queue.packets[0] = packet.subarray(space);
        pieces.push({ lane, last, bytes });
        const weight = PIECE_HEADER_BYTES + bytes.length;
        room -= weight;
        this.#inFlight += weight;
        queue.bytes -= last ? weight : bytes.length;
      }
      if (queue.bytes <= FRAME_ROOM) release(queue);
    });
    return pieces;
  }

  /** Drops all that is queued, and lets its producers go. */
  clear(): void {
    for (const queue of this.#queues) {
      queue.packets = [];
      queue.bytes = 0;
      release(queue);
    }
  }
}

function release(queue: Queue): void {
  while (queue.waiting.length > 0) queue.waiting.shift()?.();
}

/** Joins pieces into packets. It never holds more than one packet for each lane. */
export class Assembler {
  readonly #partials = WINDOWS.map((): { parts: Uint8Array[]; bytes: number } => ({ parts: [], bytes: 0 }));

  /** The packet that this piece completes, if it does. Throws on a piece that an Outbox would not make. */
  add({ lane, last, bytes }: Piece): Uint8Array | undefined {
    const partial = this.#partials[lane];
    if (!partial) throw new RangeError(`There is no lane ${lane}.`);
    if (last && partial.bytes === 0) return bytes;
    partial.bytes += bytes.length;
    if (partial.bytes > MAX_PACKET_BYTES) throw new RangeError("A packet is over the limit.");
    if (!last && bytes.length < MIN_PART_BYTES) throw new RangeError("A packet is cut too fine.");
    // A copy, because a view would keep its whole frame alive.
    partial.parts.push(new Uint8Array(bytes));
    if (!last) return undefined;
    partial.bytes = 0;
    return concatBytes(partial.parts.splice(0));
  }
}
