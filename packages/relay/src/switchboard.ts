import type { RelayFrame } from "@compa/proto/relay";
import { CLOSE, endFrame } from "@compa/serve/relay-socket";
import type { BridgeConnection } from "./bridge-connection.ts";
import type { Bus } from "./bus.ts";
import { newLinkId, type Receipt, relayOf } from "./delivery.ts";
import type { DeviceStream } from "./device-stream.ts";
import { Fleet } from "./fleet.ts";

/** Knows where each bridge and each device is, and takes frames there: within this process if it can, else by NATS. */
export class Switchboard {
  readonly #bridges = new Map<string, { connection: BridgeConnection; release?: () => void }>();
  readonly #streams = new Map<string, DeviceStream>();
  readonly #fleet: Fleet | undefined;

  constructor(bus: Bus | undefined) {
    this.#fleet =
      bus &&
      new Fleet(bus, {
        toBridge: async (address, frame) => this.bridgeAt(address)?.deliver(frame) ?? "absent",
        toDevice: (frame) => this.#streams.get(frame.link)?.accept(frame),
        moved: (address) => this.bridgeAt(address)?.close(CLOSE.replaced),
        lost: (relay) => this.#lose(relay),
      });
  }

  get counts(): { bridges: number; links: number } {
    return { bridges: this.#bridges.size, links: this.#streams.size };
  }

  bridgeAt(address: string): BridgeConnection | undefined {
    return this.#bridges.get(address)?.connection;
  }

  addBridge(connection: BridgeConnection): void {
    this.#bridges.set(connection.address, { connection, release: this.#fleet?.claim(connection.address) });
  }

  removeBridge({ address }: BridgeConnection): void {
    this.#bridges.get(address)?.release?.();
    this.#bridges.delete(address);
  }

  /** Returns the new link's id. */
  addStream(stream: DeviceStream): string {
    const id = newLinkId(this.#fleet?.id ?? "");
    this.#streams.set(id, stream);
    return id;
  }

  removeStream(id: string, address: string): void {
    this.#streams.delete(id);
    void this.toBridge(address, endFrame(id));
  }

  async toBridge(address: string, frame: RelayFrame): Promise<Receipt> {
    const here = this.bridgeAt(address);
    if (here) return { delivery: await here.deliver(frame) };
    return this.#fleet?.toBridge(address, frame) ?? { delivery: "absent" };
  }

  toDevice(frame: RelayFrame): void {
    const here = this.#streams.get(frame.link);
    if (here) here.accept(frame);
    else this.#fleet?.toDevice(frame);
  }

  close(): void {
    for (const stream of this.#streams.values()) stream.end();
    this.#fleet?.close();
  }

  #lose(relay: string | undefined): void {
    const isLost = (other: string): boolean => relay === undefined || other === relay;
    for (const stream of this.#streams.values()) if (stream.relay && isLost(stream.relay)) stream.end();
    for (const { connection } of this.#bridges.values()) {
      connection.endLinks((id) => !this.#streams.has(id) && isLost(relayOf(id)));
    }
  }
}
