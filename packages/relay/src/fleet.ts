import { randomBytes } from "node:crypto";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { type RelayFrame, RelayFrameSchema } from "@compa/proto/relay";
import type { Bus } from "./bus.ts";
import { DELIVERIES, type Delivery, type Receipt, relayOf } from "./delivery.ts";

const PROBE_EVERY_MS = 400;
const PROBE_TIMEOUT_MS = 2000;
const DELIVERY_TIMEOUT_MS = 20_000;

interface FleetEvents {
  toBridge(address: string, frame: RelayFrame): Promise<Delivery>;
  toDevice(frame: RelayFrame): void;
  /** That bridge has connected to another relay. */
  moved(address: string): void;
  /** Frames to and from that relay, or with none any relay, may have been lost. */
  lost(relay?: string): void;
}

/**
 * The other relays. Frames for a bridge go to the subject of its address, and frames for a device to the subject of
 * the relay that its link's id names. An empty message to the first says "it has moved", and to the second "are you
 * there?".
 */
export class Fleet {
  readonly #bus: Bus;
  readonly #events: FleetEvents;
  /** Those with which a link was shared. */
  readonly #peers = new Set<string>();
  readonly #probing = setInterval(() => this.#probe(), PROBE_EVERY_MS);
  #id = "";
  #leave: (() => void) | undefined;

  constructor(bus: Bus, events: FleetEvents) {
    this.#bus = bus;
    this.#events = events;
    this.#join();
    bus.on("down", () => {
      // Under a new name, so that the others find the old one gone, however short the break.
      this.#join();
      events.lost();
    });
  }

  get id(): string {
    return this.#id;
  }

  /** Takes the frames for a bridge that has connected here. Returns the way to stop. */
  claim(address: string): () => void {
    this.#bus.tell(`bridge.${address}`);
    return this.#bus.listen(`bridge.${address}`, (bytes, reply) => {
      if (bytes.length === 0) return this.#events.moved(address);
      const frame = fromBinary(RelayFrameSchema, bytes);
      if (frame.kind.case === "open") this.#peers.add(relayOf(frame.link));
      void this.#events.toBridge(address, frame).then((delivery) => reply(`${delivery} ${this.#id}`));
    });
  }

  async toBridge(address: string, frame: RelayFrame): Promise<Receipt> {
    const reply = await this.#bus
      .ask(`bridge.${address}`, toBinary(RelayFrameSchema, frame), DELIVERY_TIMEOUT_MS)
      .catch(() => "unknown");
    const [word, relay] = (reply ?? "absent").split(" ");
    if (relay) this.#peers.add(relay);
    return { delivery: DELIVERIES.find((known) => known === word) ?? "unknown", relay };
  }

  toDevice(frame: RelayFrame): void {
    this.#bus.tell(`node.${relayOf(frame.link)}`, toBinary(RelayFrameSchema, frame));
  }

  close(): void {
    clearInterval(this.#probing);
  }

  #join(): void {
    this.#leave?.();
    this.#id = randomBytes(8).toString("hex");
    this.#leave = this.#bus.listen(`node.${this.#id}`, (bytes, reply) => {
      if (bytes.length === 0) reply("here");
      else this.#events.toDevice(fromBinary(RelayFrameSchema, bytes));
    });
  }

  /** A relay that was killed says nothing, and its links would otherwise hang until their heartbeats ran out. */
  #probe(): void {
    for (const peer of this.#peers) {
      const lose = (): void => {
        if (this.#peers.delete(peer)) this.#events.lost(peer);
      };
      this.#bus.ask(`node.${peer}`, undefined, PROBE_TIMEOUT_MS).then((reply) => reply ?? lose(), lose);
    }
  }
}
