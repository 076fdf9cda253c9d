import { setTimeout as delay } from "node:timers/promises";
import type { RelayFrame } from "@compa/proto/relay";
import { type OpenRequest, type SendRequest, TunnelService } from "@compa/proto/tunnel";
import { RateLimit } from "@compa/serve/rate-limit";
import { frameOf, MAX_FRAME_BYTES, recordsFrame, WINDOW_BYTES, weigh } from "@compa/serve/relay-socket";
import { type CallContext, Router } from "@compa/serve/router";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Delivery, Receipt } from "./delivery.ts";
import { DeviceStream } from "./device-stream.ts";
import type { Limits } from "./limits.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import type { Switchboard } from "./switchboard.ts";

/** The longest that a bridge waits between two tries. A device that comes just before it need not try again. */
const WAIT_FOR_BRIDGE_MS = 2000;
const LOOK_AGAIN_MS = 200;
const MAX_GREETING_BYTES = 4096;
const MAX_ORIGIN_LENGTH = 300;
const MAX_RECORDS = 64;

const FAILURES: Record<Exclude<Delivery, "done">, [string, Code]> = {
  absent: ["That computer is not connected to this relay. Check that it is awake and online.", Code.NotFound],
  ended: ["That link has ended. Open a new one.", Code.NotFound],
  busy: ["There is no room for that just now. Try again shortly.", Code.ResourceExhausted],
  unknown: ["This relay cannot reach the others just now. Try again shortly.", Code.Unavailable],
};

interface Visitor {
  /** Of the bridge. */
  address: string;
  client: string;
  origin: string;
  hangUp(): void;
}

interface Parts {
  switchboard: Switchboard;
  limits: Limits;
  metrics: Metrics;
  log: Log;
}

function lengthOf(records: Uint8Array[]): number {
  return records.reduce((length, record) => length + record.length, 0);
}

/** TunnelService, as a device finds it at a bridge. Anyone may call, since only the bridge can tell who is paired. */
export class DeviceCalls extends Router<Visitor> {
  readonly #parts: Parts;
  /** By client and never by bridge, or a stranger could lock a phone out. */
  readonly #tries: RateLimit;

  constructor(parts: Parts) {
    super();
    this.#parts = parts;
    this.#tries = new RateLimit(parts.limits.opensPerMinute, 60_000 / parts.limits.opensPerMinute);
    this.add(TunnelService, {
      open: (input, context) => this.#open(input, context),
      send: (input, { caller }) => this.#send(input, caller),
    });
  }

  maxBytes(): number {
    return MAX_FRAME_BYTES;
  }

  protected authorize(): void {}

  protected unknown(): ConnectError {
    return new ConnectError("This relay has no such call.", Code.Unimplemented);
  }

  protected unexpected(error: unknown): ConnectError {
    this.#parts.log.warn("A device's call failed.", error);
    return new ConnectError("The relay hit an error. Try again.", Code.Internal);
  }

  async *#open({ record: greeting }: OpenRequest, { caller, signal }: CallContext<Visitor>) {
    const { switchboard, limits, metrics } = this.#parts;
    const { address, origin } = caller;
    metrics.opens++;
    this.#charge(caller);
    if (greeting.length > MAX_GREETING_BYTES || origin.length > MAX_ORIGIN_LENGTH) {
      throw new ConnectError("That is too long for a greeting.", Code.InvalidArgument);
    }
    if (switchboard.counts.links >= limits.maxLinks) throw this.#refusal("busy");
    const stream = new DeviceStream(caller.hangUp);
    const id = switchboard.addStream(stream);
    signal.addEventListener("abort", () => stream.end());
    try {
      const opening = frameOf(id, {
        case: "open",
        value: { $typeName: "codecompa.v1.RelayOpening", greeting, origin },
      });
      const { delivery, relay } = await this.#reach(address, opening, stream);
      if (delivery !== "done") throw this.#refusal(stream.ended ? "unknown" : delivery);
      stream.relay = relay;
      let linkId = id;
      let taken = 0;
      for (let record = await stream.next(); record; record = await stream.next()) {
        metrics.bytes.down += record.length;
        // This returns only once the device's socket has room, so a slow reader earns its bridge no credit.
        yield { record, linkId };
        linkId = "";
        taken += weigh([record]);
        if (taken < WINDOW_BYTES / 4) continue;
        void switchboard.toBridge(address, frameOf(id, { case: "credit", value: taken }));
        taken = 0;
      }
      if (stream.busy) throw this.#refusal("busy");
    } finally {
      stream.dispose();
      switchboard.removeStream(id, address);
    }
  }

  async #reach(address: string, opening: RelayFrame, stream: DeviceStream): Promise<Receipt> {
    const deadline = performance.now() + WAIT_FOR_BRIDGE_MS;
    for (;;) {
      const receipt = await this.#parts.switchboard.toBridge(address, opening);
      const mayCome = receipt.delivery === "absent" || receipt.delivery === "unknown";
      if (!mayCome || performance.now() >= deadline) return receipt;
      await delay(LOOK_AGAIN_MS);
      if (stream.ended) return receipt;
    }
  }

  async #send({ linkId, records }: SendRequest, caller: Visitor): Promise<Record<never, never>> {
    if (records.length > MAX_RECORDS) throw new ConnectError("Send fewer records at once.", Code.InvalidArgument);
    const { delivery } = await this.#parts.switchboard.toBridge(caller.address, recordsFrame(linkId, records));
    if (delivery !== "done") {
      this.#charge(caller);
      throw new ConnectError(...FAILURES[delivery]);
    }
    this.#parts.metrics.bytes.up += lengthOf(records);
    return {};
  }

  #charge({ client }: Visitor): void {
    if (this.#tries.charge(client)) return;
    this.#parts.metrics.refusals.rate++;
    throw new ConnectError("Too many tries from this address. Wait a minute.", Code.ResourceExhausted);
  }

  #refusal(delivery: keyof typeof FAILURES): ConnectError {
    if (delivery === "absent") this.#parts.metrics.refusals.absent++;
    if (delivery === "busy") this.#parts.metrics.refusals.quota++;
    return new ConnectError(...FAILURES[delivery]);
  }
}
