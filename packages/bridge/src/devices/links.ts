import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { create } from "@bufbuild/protobuf";
import type { Scope } from "@compa/proto/device";
import { type Call, Refusal, WelcomeSchema } from "@compa/proto/tunnel";
import { BridgeEnd, type Served } from "@compa/tunnel";
import type { Log } from "../log.ts";
import type { Caller } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import { describeDevice, type PairedDevice, scopeInForce } from "./device.ts";
import type { Candidate, Gate } from "./gate.ts";
import type { DeviceStore } from "./store.ts";

/** A browser's tabs share one pairing and six connections. Each link holds one, and sending takes another. */
const LINKS_PER_DEVICE = 3;
const HALF_OPEN_PER_ADDRESS = 8;
const HALF_OPEN_IN_ALL = 128;
/** `lastSeenAt` is written no more often than this, because each write waits for the disk. */
const SEEN_PRECISION_MS = 60_000;

export interface OpenLink extends Candidate {
  id: string;
  end: BridgeEnd;
  /** The peer has proved its keys. Until then the link is half-open. */
  confirmed: boolean;
  /** Orders links by their latest call, or else their opening. */
  lastUse: number;
  announcedScope?: Scope;
}

interface LinksParts {
  api: Api;
  gate: Gate;
  store: DeviceStore;
  log: Log;
  now(): number;
  version: string;
}

/** The open links, whatever carries them. */
export class Links {
  readonly #parts: LinksParts;
  readonly #byId = new Map<string, OpenLink>();
  #uses = 0;

  constructor(parts: LinksParts) {
    this.#parts = parts;
  }

  /** `wake` tells the carrier that there is a record to take, or that the link has ended. */
  open(candidate: Candidate, wake: () => void): OpenLink {
    const end = new BridgeEnd(candidate.session, {
      ready: wake,
      heard: () => this.#heard(link),
      serve: (call, context) => this.#serve(link, call, context),
      ended: (ending) => {
        this.#byId.delete(link.id);
        if (ending === "broken") this.#parts.gate.reportBroken(link.source);
        wake();
      },
    });
    const id = randomBytes(16).toString("base64url");
    const link: OpenLink = { ...candidate, id, end, confirmed: false, lastUse: ++this.#uses };
    this.#byId.set(id, link);

    const sameAddress = (other: OpenLink): boolean => other.source.address === link.source.address;
    // Room is made before the proof, because the proof needs a connection too. A greeting that is replayed from
    // elsewhere must not push the real device out, so for now only links from the same address count.
    this.#keepNewest(LINKS_PER_DEVICE, (other) => other.deviceKey === link.deviceKey && sameAddress(other));
    this.#keepNewest(HALF_OPEN_PER_ADDRESS, (other) => !other.confirmed && sameAddress(other));
    this.#keepNewest(HALF_OPEN_IN_ALL, (other) => !other.confirmed);
    return link;
  }

  get(id: string): OpenLink | undefined {
    return this.#byId.get(id);
  }

  isConnected(device: PairedDevice): boolean {
    return this.#of(device).some((link) => link.confirmed);
  }

  /** Tells a device what has changed about it. */
  announce(device: PairedDevice): void {
    for (const link of this.#of(device)) if (link.confirmed) this.#welcome(link, device);
  }

  dismiss(device: PairedDevice, refusal: Refusal): void {
    for (const link of this.#of(device)) link.end.dismiss(refusal);
  }

  close(): void {
    for (const link of this.#byId.values()) link.end.link.close();
  }

  #of({ publicKey }: PairedDevice): OpenLink[] {
    return [...this.#byId.values()].filter((link) => link.deviceKey === publicKey);
  }

  #keepNewest(count: number, among: (link: OpenLink) => boolean): void {
    const newestFirst = [...this.#byId.values()].filter(among).sort((a, b) => b.lastUse - a.lastUse);
    for (const link of newestFirst.slice(count)) link.end.dismiss(Refusal.SUPERSEDED);
  }

  #heard(link: OpenLink): void {
    if (!link.confirmed && !this.#confirm(link)) return;
    const device = this.#deviceOf(link);
    const now = this.#parts.now();
    if (link.announcedScope !== scopeInForce(device, now)) this.#welcome(link, device);
    if (now - device.lastSeenAt < SEEN_PRECISION_MS) return;
    // Set first, so that a full disk costs one failed write a minute and no answers.
    device.lastSeenAt = now;
    try {
      this.#parts.store.save(device);
    } catch (error) {
      this.#parts.log.error("Could not store when a device was last seen", error);
    }
  }

  #confirm(link: OpenLink): boolean {
    try {
      const refusal = this.#parts.gate.confirm(link);
      if (refusal) link.end.dismiss(refusal);
    } catch (error) {
      this.#parts.log.error("Could not store a new device", error);
      link.end.link.close();
    }
    if (link.end.link.ended) return false;
    link.confirmed = true;
    link.lastUse = ++this.#uses;
    this.#keepNewest(LINKS_PER_DEVICE, (other) => other.confirmed && other.deviceKey === link.deviceKey);
    return true;
  }

  #welcome(link: OpenLink, device: PairedDevice): void {
    const described = describeDevice(device, true, this.#parts.now());
    link.announcedScope = described.scope;
    const computer = hostname().replace(/\.local$/, "");
    link.end.welcome(create(WelcomeSchema, { device: described, computer, bridgeVersion: this.#parts.version }));
  }

  async #serve(link: OpenLink, { path, input }: Call, context: { readonly signal: AbortSignal }): Promise<Served> {
    link.lastUse = ++this.#uses;
    const device = this.#deviceOf(link);
    const scope = scopeInForce(device, this.#parts.now());
    const caller: Caller = { kind: "device", id: device.id, name: device.name, scope };
    return (await this.#parts.api.resolve(path, caller, "proto")).call(input, {
      caller,
      get signal() {
        return context.signal;
      },
    });
  }

  #deviceOf(link: OpenLink): PairedDevice {
    const device = this.#parts.store.get(link.deviceKey);
    if (!device) throw new Error("A link outlived its device.");
    return device;
  }
}
