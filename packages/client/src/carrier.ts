import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { OpenRequestSchema, OpenResponseSchema, SendRequestSchema, TunnelService } from "@compa/proto/tunnel";
import { concatBytes, MAX_RECORD_BYTES } from "@compa/tunnel";
import type { Post } from "./runtime.ts";

const ENVELOPE_HEADER_BYTES = 5;
const MAX_ENVELOPE_BYTES = MAX_RECORD_BYTES + 1024;
const RECORDS_PER_SEND = 4;
/** A Send fails once the bridge has closed the link, and the reason may still be on its way down. */
const LAST_WORDS_MS = 250;

interface CarrierEvents {
  /** Throwing ends the carrier. */
  record(record: Uint8Array): void;
  /** The next record to go up, if there is one. */
  take(): Uint8Array | undefined;
  /** Not called after `close`. */
  ended(): void;
}

function envelope(message: Uint8Array): Uint8Array<ArrayBuffer> {
  const header = new Uint8Array(ENVELOPE_HEADER_BYTES);
  new DataView(header.buffer).setUint32(1, message.length);
  return concatBytes([header, message]);
}

/** Whether a stream ended with any error but a relay's "that bridge is not here". */
function blamesServer(endOfStream: Uint8Array): boolean {
  const code = /"code":\s*"(\w+)"/.exec(String.fromCharCode(...endOfStream.subarray(0, 1024)))?.[1];
  return code !== undefined && code !== "not_found";
}

/** Carries a link's records over TunnelService: one Connect stream down, and unary calls up, one at a time. */
export class Carrier {
  readonly #post: Post;
  readonly #service: string;
  readonly #events: CarrierEvents;
  readonly #abortOpen: () => void;
  #abortSend: (() => void) | undefined;
  #unread: Uint8Array = new Uint8Array(0);
  #linkId = "";
  #sending = false;
  #closed = false;
  #served = false;

  constructor(post: Post, address: string, greeting: Uint8Array, events: CarrierEvents) {
    this.#post = post;
    this.#service = `${address}/${TunnelService.typeName}`;
    this.#events = events;
    this.#abortOpen = post({
      url: `${this.#service}/Open`,
      contentType: "application/connect+proto",
      body: envelope(toBinary(OpenRequestSchema, create(OpenRequestSchema, { record: greeting }))),
      answered: (status) => {
        this.#served = status === 200;
      },
      chunk: (bytes) => {
        try {
          this.#read(bytes);
        } catch {
          this.#end();
        }
      },
      done: () => this.#end(),
    });
  }

  /** The server took the call, and found no fault of its own. So if it is a relay, it is not what failed. */
  get served(): boolean {
    return this.#served;
  }

  /** Sends what there is to take, together with whatever else the current task adds. */
  flush(): void {
    if (this.#sending) return;
    this.#sending = true;
    queueMicrotask(() => this.#send());
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#abortOpen();
    this.#abortSend?.();
  }

  #send(): void {
    const records: Uint8Array[] = [];
    while (!this.#closed && records.length < RECORDS_PER_SEND) {
      const record = this.#events.take();
      if (!record) break;
      records.push(record);
    }
    this.#sending = records.length > 0;
    if (!this.#sending) return;
    this.#abortSend = this.#post({
      url: `${this.#service}/Send`,
      contentType: "application/proto",
      body: toBinary(SendRequestSchema, { $typeName: "codecompa.v1.SendRequest", linkId: this.#linkId, records }),
      done: (ok) => {
        if (!ok) {
          if (!this.#closed) setTimeout(() => this.#end(), LAST_WORDS_MS);
          return;
        }
        this.#abortSend = undefined;
        this.#send();
      },
    });
  }

  #read(chunk: Uint8Array): void {
    let bytes = this.#unread.length > 0 ? concatBytes([this.#unread, chunk]) : chunk;
    while (!this.#closed && bytes.length >= ENVELOPE_HEADER_BYTES) {
      const end = ENVELOPE_HEADER_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(1);
      if (end > MAX_ENVELOPE_BYTES) throw new RangeError("A record is over the limit.");
      if (bytes.length < end) break;
      const message = bytes.subarray(ENVELOPE_HEADER_BYTES, end);
      // The only flag that a server sets marks the end of the stream.
      if (bytes[0] !== 0) {
        this.#served &&= !blamesServer(message);
        throw new RangeError("The stream has no more records.");
      }
      const { linkId, record } = fromBinary(OpenResponseSchema, message);
      bytes = bytes.subarray(end);
      this.#linkId ||= linkId;
      this.#events.record(record);
    }
    this.#unread = bytes;
  }

  #end(): void {
    if (this.#closed) return;
    this.close();
    this.#events.ended();
  }
}
