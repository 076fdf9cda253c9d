import { create } from "@bufbuild/protobuf";
import { type Call, FailureSchema, type Packet, type Refusal, type Welcome } from "@compa/proto/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";
import { NO_BYTES } from "./bytes.ts";
import { Lane } from "./lanes.ts";
import { Link, type LinkEvents } from "./link.ts";
import type { Session } from "./noise.ts";
import { decodePacket, encodePacket, withinLimit } from "./packet.ts";

export const MAX_OPEN_CALLS = 64;

/** The response of a unary call, or the messages of a stream. */
export type Served = Uint8Array | AsyncIterable<Uint8Array>;

export interface BridgeEndEvents extends Omit<LinkEvents, "packet"> {
  /** Runs a call. Its error goes to the device. `signal` aborts if the device cancels or the link ends. */
  serve(call: Call, context: { readonly signal: AbortSignal }): Served | Promise<Served>;
}

class OpenCall {
  cancelled = false;
  #controller: AbortController | undefined;

  /** Made on demand, because most calls never look at it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.cancelled) this.#controller.abort();
    return this.#controller.signal;
  }

  cancel(): void {
    this.cancelled = true;
    this.#controller?.abort();
  }
}

function failure(code: Code, message: string): Packet["kind"] {
  return { case: "failure", value: create(FailureSchema, { code, message }) };
}

/** The end of a link that serves calls. */
export class BridgeEnd {
  readonly link: Link;
  readonly #events: BridgeEndEvents;
  readonly #calls = new Map<number, OpenCall>();

  constructor(session: Session, events: BridgeEndEvents) {
    this.#events = events;
    this.link = new Link(session, {
      ready: events.ready,
      heard: events.heard,
      packet: (lane, bytes) => this.#read(lane, bytes),
      ended: (ending) => {
        for (const call of this.#calls.values()) call.cancel();
        events.ended(ending);
      },
    });
  }

  welcome(welcome: Welcome): void {
    this.link.send(Lane.Control, encodePacket(0, { case: "welcome", value: welcome }));
  }

  /** Ends the link at once. Nothing that was queued goes out, only the reason. */
  dismiss(refusal: Refusal): void {
    this.link.close(encodePacket(0, { case: "goodbye", value: refusal }));
  }

  #read(lane: Lane, bytes: Uint8Array): void {
    const { call: id, kind } = decodePacket(bytes);
    if (kind.case === "cancel") this.#calls.get(id)?.cancel();
    if (kind.case !== "start") return;
    if (lane === Lane.Control || this.#calls.has(id)) throw new RangeError("A call is on lane 0, or its id is in use.");
    if (this.#calls.size < MAX_OPEN_CALLS) {
      void this.#run(lane, id, kind.value);
    } else {
      const message = `This device already has ${MAX_OPEN_CALLS} calls open. Try again in a moment.`;
      this.link.send(lane, encodePacket(id, failure(Code.ResourceExhausted, message)));
    }
  }

  async #run(lane: Lane, id: number, start: Call): Promise<void> {
    const call = new OpenCall();
    this.#calls.set(id, call);
    let last: Packet["kind"] = { case: "result", value: NO_BYTES };
    try {
      const output = await this.#events.serve(start, call);
      if (!(Symbol.asyncIterator in output)) {
        last = { case: "result", value: withinLimit(output) };
      } else {
        for await (const item of output) {
          if (call.cancelled) break;
          const backlog = this.link.send(lane, encodePacket(id, { case: "item", value: withinLimit(item) }));
          if (backlog) await backlog;
        }
      }
    } catch (error) {
      if (!call.cancelled) {
        const { code, rawMessage } = ConnectError.from(error);
        last = failure(code, rawMessage);
      }
    }
    // A call keeps its place until its reply is on the way, which bounds what a device that never reads can queue.
    const backlog = call.cancelled ? undefined : this.link.send(lane, encodePacket(id, last));
    if (backlog) await backlog;
    this.#calls.delete(id);
  }
}
