import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { type RelayFrame, type RelayMessage, RelayMessageSchema } from "@compa/proto/relay";
import { MAX_RECORD_BYTES } from "@compa/tunnel";
import type { RawData, WebSocket } from "ws";

export const BRIDGE_PATH = "/bridge";
export const LINKS_PER_BRIDGE = 64;
/** A bridge sends nothing on a link while the device has yet to take this much. */
export const WINDOW_BYTES = 256 * 1024;
/** Room for eight records. */
export const MAX_FRAME_BYTES = 8 * MAX_RECORD_BYTES + 1024;

export const SOCKET_OPTIONS = {
  maxPayload: MAX_FRAME_BYTES + 1024,
  perMessageDeflate: false,
  // The library would queue a pong for every ping, however few of them the peer reads.
  autoPong: false,
};

/** WebSocket close codes. */
export const CLOSE = {
  leaving: 1001,
  broken: 1002,
  tokenRefused: 4001,
  proofRefused: 4002,
  overQuota: 4003,
  replaced: 4004,
} as const;

/** Tiny messages cost more than their bytes, in memory and in time. */
const LEAST_WEIGHT = 256;
const DEAD_AFTER_MS = 40_000;
const CLOSE_WITHIN_MS = 1000;
const BACKED_UP_BYTES = 1024 * 1024;
/** More than all links together may have on the way. */
const MAX_UNSENT_BYTES = 2 * LINKS_PER_BRIDGE * MAX_FRAME_BYTES;

/** What records take up in a link's window. */
export function weigh(records: readonly Uint8Array[]): number {
  return records.reduce((weight, record) => weight + LEAST_WEIGHT + record.length, 0);
}

export function frameOf(link: string, kind: RelayFrame["kind"]): RelayFrame {
  return { $typeName: "codecompa.v1.RelayFrame", link, kind };
}

export function recordsFrame(link: string, records: Uint8Array[]): RelayFrame {
  return frameOf(link, { case: "records", value: { $typeName: "codecompa.v1.RelayRecords", records } });
}

export function endFrame(link: string, busy = false): RelayFrame {
  return frameOf(link, { case: "end", value: { $typeName: "codecompa.v1.RelayEnd", busy } });
}

export interface SocketEvents {
  /** Throwing ends the connection as broken. */
  message(kind: RelayMessage["kind"]): void;
  /** Comes once, whichever end closed. */
  closed(code: number): void;
}

/** Either end of the connection between a bridge and a relay. Neither trusts the other with its memory or its time. */
export class RelaySocket {
  readonly #socket: WebSocket;
  readonly #bytesPerMs: number;
  #events: SocketEvents | undefined;
  #heardAt = Date.now();
  /** When the traffic so far will have been paid for. */
  #paidAt = 0;

  constructor(socket: WebSocket, bytesPerSecond: number, events: SocketEvents) {
    this.#socket = socket;
    this.#bytesPerMs = bytesPerSecond / 1000;
    this.#events = events;
    socket.on("message", (data) => this.#read(data));
    socket.on("pong", () => this.#heard(0));
    socket.on("ping", (data) => {
      this.#heard(0);
      if (socket.bufferedAmount === 0) socket.pong(data);
    });
    socket.on("error", () => this.close(CLOSE.broken));
    socket.on("close", (code) => this.#closed(code));
  }

  /** The peer is not keeping up, so it should be given nothing new. */
  get backedUp(): boolean {
    return this.#socket.bufferedAmount > BACKED_UP_BYTES;
  }

  /** `written` is called once the system has taken the message, or the connection has ended. */
  send(kind: RelayMessage["kind"], written?: () => void): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES) this.close(CLOSE.broken);
    this.#socket.send(toBinary(RelayMessageSchema, { $typeName: "codecompa.v1.RelayMessage", kind }), written);
  }

  /** Counts traffic, and says how many milliseconds the next must wait. One second's worth may come at once. */
  spend(bytes: number): number {
    const now = performance.now();
    this.#paidAt = Math.max(this.#paidAt, now) + bytes / this.#bytesPerMs;
    return Math.max(0, this.#paidAt - now - 1000);
  }

  /** To be called every few seconds. It goes by the wall clock, which runs on while a machine sleeps. */
  checkPulse(pingAfterMs: number): void {
    const silence = Math.abs(Date.now() - this.#heardAt);
    if (silence >= DEAD_AFTER_MS) this.close(CLOSE.leaving);
    else if (silence >= pingAfterMs) this.#socket.ping();
  }

  close(code: number): void {
    if (!this.#events) return;
    this.#socket.close(code);
    setTimeout(() => this.#socket.terminate(), CLOSE_WITHIN_MS).unref();
    this.#closed(code);
  }

  #closed(code: number): void {
    const events = this.#events;
    this.#events = undefined;
    events?.closed(code);
  }

  #heard(bytes: number): void {
    this.#heardAt = Date.now();
    const wait = this.spend(LEAST_WEIGHT + bytes);
    if (wait === 0 || this.#socket.isPaused) return;
    this.#socket.pause();
    setTimeout(() => this.#socket.resume(), wait).unref();
  }

  #read(data: RawData): void {
    if (!Buffer.isBuffer(data)) return;
    this.#heard(data.length);
    try {
      this.#events?.message(fromBinary(RelayMessageSchema, data).kind);
    } catch {
      this.close(CLOSE.broken);
    }
  }
}
