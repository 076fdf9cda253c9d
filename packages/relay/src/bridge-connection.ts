import { randomBytes, timingSafeEqual } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { RelayFrame, RelayMessage, RelayProof } from "@compa/proto/relay";
import { proofMac } from "@compa/serve/relay-proof";
import {
  CLOSE,
  endFrame,
  LINKS_PER_BRIDGE,
  RelaySocket,
  type SocketEvents,
  WINDOW_BYTES,
  weigh,
} from "@compa/serve/relay-socket";
import { KEY_BYTES, MAX_RECORD_BYTES, relayAddress } from "@compa/tunnel";
import { nodePrimitives } from "@compa/tunnel/node";
import type { WebSocket } from "ws";
import type { Delivery } from "./delivery.ts";

/** ASCII alone, so that no two names give one address. */
const HOSTNAME = /^[!-~]{1,255}$/;
const PROVE_WITHIN_MS = 10_000;
/** A bridge pings sooner than this, so the relay seldom has to. */
const PING_AFTER_MS = 25_000;

/** What a connection needs of the relay. */
export interface Host {
  /** Returns the close code with which to refuse the bridge, if any. `address` is missing if the proof was wrong. */
  admit(connection: BridgeConnection, address: string | undefined): number | undefined;
  left(connection: BridgeConnection): void;
  toDevice(frame: RelayFrame): void;
}

interface LinkState {
  /** The weight of the records that the device has yet to take. */
  unread: number;
  sending: boolean;
}

/** One bridge at this relay, from its challenge to its end. */
export class BridgeConnection implements SocketEvents {
  /** Empty until it is proved. */
  address = "";
  readonly #socket: RelaySocket;
  readonly #host: Host;
  readonly #links = new Map<string, LinkState>();
  readonly #openedAt = Date.now();
  /** Returns the address that a proof wins, if it is right. */
  #prove: ((proof: RelayProof) => string | undefined) | undefined;

  constructor(socket: WebSocket, bytesPerSecond: number, host: Host, token: string) {
    this.#socket = new RelaySocket(socket, bytesPerSecond, this);
    this.#host = host;
    const { publicKey: challengeKey, agree } = nodePrimitives.keyPair(randomBytes(KEY_BYTES));
    this.#prove = ({ key, mac, hostname }) => {
      if (key.length !== KEY_BYTES || !HOSTNAME.test(hostname)) return undefined;
      const expected = proofMac(agree(key), { challengeKey, bridgeKey: key, hostname, token });
      const isRight = mac.length === expected.length && timingSafeEqual(mac, expected);
      return isRight ? relayAddress(key, hostname) : undefined;
    };
    this.#socket.send({ case: "challenge", value: { $typeName: "codecompa.v1.RelayChallenge", key: challengeKey } });
  }

  message(kind: RelayMessage["kind"]): void {
    if (this.#prove) this.#admit(kind.case === "proof" ? this.#prove(kind.value) : undefined);
    else if (kind.case === "frame") this.#fromBridge(kind.value);
  }

  closed(): void {
    this.#host.left(this);
    for (const id of this.#links.keys()) this.#host.toDevice(endFrame(id));
    this.#links.clear();
  }

  /** Records resolve once they are written, which is what holds a device back when its bridge reads slowly. */
  async deliver(frame: RelayFrame): Promise<Delivery> {
    const { kind } = frame;
    const link = this.#links.get(frame.link);
    if (kind.case === "open") return this.#open(frame);
    if (!link) return "ended";
    if (kind.case === "records") return this.#forward(frame, link, weigh(kind.value.records));
    if (kind.case === "credit") link.unread -= kind.value;
    else this.#links.delete(frame.link);
    this.#socket.send({ case: "frame", value: frame });
    return "done";
  }

  endLinks(chosen: (id: string) => boolean): void {
    for (const id of this.#links.keys()) {
      if (!chosen(id)) continue;
      void this.deliver(endFrame(id));
      this.#host.toDevice(endFrame(id));
    }
  }

  checkPulse(): void {
    if (this.#prove && Date.now() - this.#openedAt > PROVE_WITHIN_MS) this.close(CLOSE.broken);
    else this.#socket.checkPulse(PING_AFTER_MS);
  }

  close(code: number): void {
    this.#socket.close(code);
  }

  #admit(address: string | undefined): void {
    this.#prove = undefined;
    const refusal = this.#host.admit(this, address);
    if (refusal) this.close(refusal);
    else this.#socket.send({ case: "admission", value: { $typeName: "codecompa.v1.RelayAdmission" } });
  }

  /** A greeting is not counted as the bridge's traffic, or a stranger could use up its share. */
  #open(frame: RelayFrame): Delivery {
    if (this.#links.size >= LINKS_PER_BRIDGE || this.#socket.backedUp) return "busy";
    this.#links.set(frame.link, { unread: 0, sending: false });
    this.#socket.send({ case: "frame", value: frame });
    return "done";
  }

  async #forward(frame: RelayFrame, link: LinkState, weight: number): Promise<Delivery> {
    if (link.sending) return "busy";
    link.sending = true;
    const wait = this.#socket.spend(weight);
    if (wait > 0) await delay(wait);
    await new Promise<void>((written) => this.#socket.send({ case: "frame", value: frame }, written));
    link.sending = false;
    return "done";
  }

  #fromBridge(frame: RelayFrame): void {
    const { kind } = frame;
    // Only its own links, so that no bridge can speak on another's.
    const link = this.#links.get(frame.link);
    if (!link) return;
    if (kind.case === "records") {
      const { records } = kind.value;
      const [record] = records;
      if (!record || records.length > 1 || record.length > MAX_RECORD_BYTES || link.unread >= WINDOW_BYTES) {
        throw new RangeError("The bridge sent more than it may.");
      }
      link.unread += weigh(records);
    } else if (kind.case === "end") this.#links.delete(frame.link);
    else return;
    this.#host.toDevice(frame);
  }
}
