import { hostname } from "node:os";
import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Address } from "@compa/proto/device";
import type { RoutesSchema } from "@compa/proto/tunnel";
import type { PairedDevice } from "./device.ts";

const LOOK_AGAIN_AFTER_MS = 15_000;
const WIFI_ADDRESSES = 3;

export interface Remote {
  /** With no slash at its end, like `appUrl`. */
  relayUrl: string;
  /** Where offers point, if not at the relay. */
  appUrl?: string;
}

interface RoutesParts {
  listener: { readonly port: number };
  addresses(): Promise<Address[]>;
  changed(): void;
  now(): number;
}

/** The name that this computer answers to on its own network, where it runs multicast DNS. */
export function localName(): string {
  return `${hostname().toLowerCase().split(".")[0]}.local`;
}

/** The ways to this bridge, which offers and welcomes name. */
export class KnownRoutes {
  readonly #parts: RoutesParts;
  #remote: Remote | undefined;
  #httpsOrigin: string | undefined;
  #wifi: string[] = [];
  #lookedAt = Number.NEGATIVE_INFINITY;

  constructor(parts: RoutesParts) {
    this.#parts = parts;
  }

  get relay(): string | undefined {
    return this.#remote?.relayUrl;
  }

  get httpsOrigin(): string | undefined {
    return this.#httpsOrigin;
  }

  /** The page that offers open. Undefined for the one on the Wi-Fi. */
  get appUrl(): string | undefined {
    return this.#remote?.appUrl || this.relay || this.#httpsOrigin;
  }

  setRemote(remote: Remote | undefined): void {
    this.#remote = remote;
    this.#parts.changed();
  }

  setHttpsOrigin(origin: string | undefined): void {
    this.#httpsOrigin = origin;
    this.#parts.changed();
  }

  /** Notices new addresses. Cheap enough to call for every frame. */
  refresh(): void {
    const { addresses, listener, changed, now } = this.#parts;
    if (Math.abs(now() - this.#lookedAt) < LOOK_AGAIN_AFTER_MS) return;
    this.#lookedAt = now();
    const learn = (found: Address[]): void => {
      const hosts = found.filter(({ virtual }) => !virtual).map(({ host }) => host);
      const names = [localName()].filter((name) => /^[\w.-]+$/.test(name));
      const wifi = [...hosts.slice(0, WIFI_ADDRESSES), ...names].map((host) => `http://${host}:${listener.port}`);
      if (wifi.join() === this.#wifi.join()) return;
      this.#wifi = wifi;
      changed();
    };
    // Some systems cannot list their interfaces. Devices then keep the addresses that they have.
    addresses().then(learn, () => {});
  }

  describeFor({ needsNetwork }: PairedDevice): MessageInitShape<typeof RoutesSchema> {
    const addresses = [...(needsNetwork ? this.#wifi : []), ...(this.#httpsOrigin ? [this.#httpsOrigin] : [])];
    return { addresses, relay: this.relay, appUrl: this.appUrl };
  }
}
