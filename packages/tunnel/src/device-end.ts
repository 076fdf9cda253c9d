import type { Refusal, Welcome } from "@compa/proto/tunnel";
import { ConnectError } from "@connectrpc/connect";
import type { Lane } from "./lanes.ts";
import { Link, type LinkEvents } from "./link.ts";
import type { Session } from "./noise.ts";
import { decodePacket, encodePacket, withinLimit } from "./packet.ts";

/** A call gets any number of items, then one of the other three. */
export interface CallEvents {
  item?(output: Uint8Array): void;
  /** The response of a unary call; empty at the end of a stream. */
  result(output: Uint8Array): void;
  failure(error: ConnectError): void;
  /** The link ended first, so the bridge may or may not have run the call. */
  lost(): void;
}

export interface DeviceEndEvents extends Pick<LinkEvents, "ready" | "heard"> {
  welcome(welcome: Welcome): void;
  /** With the bridge's reason, if it gave one. Comes before the open calls are told. */
  ended(refusal: Refusal | undefined): void;
}

/** The end of a link that makes calls. */
export class DeviceEnd {
  readonly link: Link;
  readonly #events: DeviceEndEvents;
  readonly #calls = new Map<number, CallEvents>();
  #lastCall = 0;
  #goodbye: Refusal | undefined;

  constructor(session: Session, events: DeviceEndEvents) {
    this.#events = events;
    this.link = new Link(session, {
      ready: events.ready,
      heard: events.heard,
      packet: (_lane, bytes) => this.#read(bytes),
      ended: () => this.#ended(),
    });
  }

  /** Starts a call on a link that has not ended, and returns the way to cancel it. Throws if the input is too big. */
  call(lane: Lane, path: string, input: Uint8Array, events: CallEvents): () => void {
    const value = { $typeName: "codecompa.v1.Call", path, input: withinLimit(input) } as const;
    const id = ++this.#lastCall;
    this.#calls.set(id, events);
    this.link.send(lane, encodePacket(id, { case: "start", value }));
    return () => {
      if (!this.#calls.delete(id)) return;
      this.link.send(lane, encodePacket(id, { case: "cancel", value: { $typeName: "codecompa.v1.Cancel" } }));
    };
  }

  #read(bytes: Uint8Array): void {
    const { call: id, kind } = decodePacket(bytes);
    const call = this.#calls.get(id);
    switch (kind.case) {
      case "item":
        call?.item?.(kind.value);
        break;
      case "result":
        this.#calls.delete(id);
        call?.result(kind.value);
        break;
      case "failure":
        this.#calls.delete(id);
        call?.failure(new ConnectError(kind.value.message, kind.value.code));
        break;
      case "welcome":
        this.#events.welcome(kind.value);
        break;
      case "goodbye":
        this.#goodbye = kind.value;
        this.link.close();
        break;
    }
  }

  #ended(): void {
    const calls = [...this.#calls.values()];
    this.#calls.clear();
    this.#events.ended(this.#goodbye);
    for (const call of calls) call.lost();
  }
}
