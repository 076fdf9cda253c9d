import { agentFor, proxyFor } from "@compa/local/outbound";
import type { RelayMessage } from "@compa/proto/relay";
import { proofMac } from "@compa/serve/relay-proof";
import { BRIDGE_PATH, CLOSE, RelaySocket, SOCKET_OPTIONS } from "@compa/serve/relay-socket";
import { WebSocket } from "ws";
import type { Linking } from "../devices/linking.ts";
import { NO_ANSWER, type Problem, problemOfClose, problemOfError, problemOfStatus } from "./relay-problems.ts";
import { RelayedLinks } from "./relayed-links.ts";

const ADMISSION_WITHIN_MS = 10_000;
const PULSE_EVERY_MS = 2500;
const PING_AFTER_MS = 15_000;
/** The most that the bridge reads from a relay. */
const BYTES_PER_SECOND = 4_000_000;

export interface RelayTarget {
  url: string;
  token: string;
}

interface DialEvents {
  /** The relay took the token. */
  opened(): void;
  admitted(): void;
  /** Comes once, before or after the others, but not after `cancel`. */
  ended(problem: Problem): void;
}

/** One connection to a relay, from the first packet to the last. */
export class RelayDial {
  /** The host and port of the proxy that it goes through, if any. */
  proxy = "";
  readonly #target: RelayTarget;
  readonly #linking: Linking;
  readonly #deadline = setTimeout(() => this.#end(NO_ANSWER), ADMISSION_WITHIN_MS);
  #events: DialEvents | undefined;
  #pulse: NodeJS.Timeout | undefined;
  #hangUp: (() => void) | undefined;
  #proved = false;
  #links: RelayedLinks | undefined;

  constructor(target: RelayTarget, linking: Linking, events: DialEvents) {
    this.#target = target;
    this.#linking = linking;
    this.#events = events;
    this.#connect().catch((error: Error) => this.#end({ text: error.message }));
  }

  cancel(): void {
    this.#events = undefined;
    clearTimeout(this.#deadline);
    clearInterval(this.#pulse);
    this.#links?.close();
    this.#hangUp?.();
  }

  async #connect(): Promise<void> {
    const url = new URL(this.#target.url.replace(/^http/, "ws") + BRIDGE_PATH);
    this.proxy = proxyFor(url)?.host ?? "";
    const abandon = new AbortController();
    const agent = await agentFor(url, abandon.signal);
    if (!this.#events) return;
    const headers = { authorization: `Bearer ${this.#target.token}` };
    const webSocket = new WebSocket(url, { ...SOCKET_OPTIONS, agent, headers });
    this.#hangUp = () => {
      webSocket.terminate();
      abandon.abort();
    };
    webSocket.on("error", (error) => this.#pulse || this.#end(problemOfError(error, this.proxy)));
    webSocket.on("unexpected-response", (_, { statusCode = 0 }) => this.#end(problemOfStatus(statusCode)));
    webSocket.on("open", () => {
      const socket: RelaySocket = new RelaySocket(webSocket, BYTES_PER_SECOND, {
        message: (kind) => this.#receive(socket, kind, url.hostname),
        closed: (code) => this.#end(problemOfClose(code)),
      });
      this.#hangUp = () => socket.close(CLOSE.leaving);
      this.#pulse = setInterval(() => socket.checkPulse(PING_AFTER_MS), PULSE_EVERY_MS);
      this.#events?.opened();
    });
  }

  #receive(socket: RelaySocket, kind: RelayMessage["kind"], hostname: string): void {
    if (kind.case === "frame") this.#links?.receive(kind.value);
    else if (kind.case === "challenge" && !this.#proved) {
      this.#proved = true;
      const { publicKey: key, agree } = this.#linking.identity().identity;
      const challengeKey = kind.value.key;
      const mac = proofMac(agree(challengeKey), { challengeKey, bridgeKey: key, hostname, token: this.#target.token });
      socket.send({ case: "proof", value: { $typeName: "codecompa.v1.RelayProof", key, mac, hostname } });
    } else if (kind.case === "admission" && !this.#links) {
      clearTimeout(this.#deadline);
      this.#links = new RelayedLinks(socket, this.#linking);
      this.#events?.admitted();
    }
  }

  #end(problem: Problem): void {
    const events = this.#events;
    this.cancel();
    events?.ended(problem);
  }
}
