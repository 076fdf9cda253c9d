import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { create } from "@bufbuild/protobuf";
import type { Scope } from "@compa/proto/device";
import { type Call, Refusal, WelcomeSchema } from "@compa/proto/tunnel";
import { BridgeEnd, type Served } from "@compa/tunnel";
import type { Log } from "../log.ts";
import type { OriginalOf } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import { RELAY } from "./addresses.ts";
import { callerOf, describeDevice, type PairedDevice, scopeInForce } from "./device.ts";
import type { Candidate, Gate } from "./gate.ts";
import type { KnownRoutes } from "./routes.ts";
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
  routes: KnownRoutes;
  log: Log;
  now(): number;
  version: string;
  originalOf?: OriginalOf;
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

    this.#makeRoomFor(link);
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

  announceAll(): void {
    for (const device of this.#parts.store.all()) this.announce(device);
  }

  closeRelayed(): void {
    for (const link of this.#byId.values()) if (link.source.network === RELAY) link.end.link.close();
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

  #makeRoomFor({ source, deviceKey }: OpenLink): void {
    const sameAddress = (other: OpenLink): boolean => other.source.address === source.address;
    const sameDevice = (other: OpenLink): boolean => other.deviceKey === deviceKey && sameAddress(other);
    if (source.network === RELAY) {
      // Here one address stands for everyone, so a replayed greeting may push out only its own kind.
      this.#keepNewest(HALF_OPEN_PER_ADDRESS, (other) => !other.confirmed && sameDevice(other));
    } else {
      // Room is made before the proof, because the proof needs a connection too. A greeting that is replayed from
      // elsewhere must not push the real device out, so for now only links from the same address count.
      this.#keepNewest(LINKS_PER_DEVICE, sameDevice);
      this.#keepNewest(HALF_OPEN_PER_ADDRESS, (other) => !other.confirmed && sameAddress(other));
    }
    this.#keepNewest(HALF_OPEN_IN_ALL, (other) => !other.confirmed);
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
    if (device.needsNetwork) this.#parts.routes.refresh();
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
    const { version: bridgeVersion, routes } = this.#parts;
    link.end.welcome(
      create(WelcomeSchema, { device: described, computer, bridgeVersion, routes: routes.describeFor(device) }),
    );
  }

  async #serve(link: OpenLink, { path, input }: Call, context: { readonly signal: AbortSignal }): Promise<Served> {
    link.lastUse = ++this.#uses;
    const caller = callerOf(this.#deviceOf(link), this.#parts.now(), this.#parts.originalOf);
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
