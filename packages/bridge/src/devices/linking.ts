import { randomBytes } from "node:crypto";
import { DeviceService } from "@compa/proto/device";
import { TunnelService } from "@compa/proto/tunnel";
import { KEY_BYTES, type Link, type Peer } from "@compa/tunnel";
import { nodePrimitives } from "@compa/tunnel/node";
import type { Settings } from "../journal/settings.ts";
import { RELAY } from "./addresses.ts";
import type { PairedDevice } from "./device.ts";
import { deviceHandlers } from "./device-service.ts";
import { Gate } from "./gate.ts";
import type { NamedHosts } from "./hosts.ts";
import type { DevicesOptions } from "./index.ts";
import { Links } from "./links.ts";
import { Offers } from "./offers.ts";
import type { KnownRoutes } from "./routes.ts";
import type { DeviceStore } from "./store.ts";
import { Moves } from "./successors.ts";
import { tunnelHandlers } from "./tunnel-service.ts";

interface Parts extends DevicesOptions {
  addresses: NonNullable<DevicesOptions["addresses"]>;
  store: DeviceStore;
  hosts: NamedHosts;
  routes: KnownRoutes;
  paired(): PairedDevice[];
}

export interface Linking {
  links: Links;
  /** The bridge's own key. */
  identity(): Peer;
  /**
   * Takes a greeting that came through a relay, with the device's Origin header. `reply` goes down first; with no
   * `link` it is a refusal. `wake` says that the link has a record to take, or has ended.
   */
  openRelayed(greeting: Uint8Array, origin: string | undefined, wake: () => void): { reply: Uint8Array; link?: Link };
  close(): void;
}

function loadIdentity(settings: Settings): Peer {
  const secretKey = settings.ensure("static_key", () => randomBytes(KEY_BYTES).toString("hex"));
  return { primitives: nodePrimitives, identity: nodePrimitives.keyPair(Buffer.from(secretKey, "hex")), randomBytes };
}

/** Offers, handshakes and links. Registers DeviceService and TunnelService. */
export function serveLinks(parts: Parts): Linking {
  const { api, settings, store, log, now } = parts;
  let identity: Peer | undefined;
  // On first use, so that listing devices stores no key.
  const bridge = (): Peer => (identity ??= loadIdentity(settings));
  const offers = new Offers(now);
  const moves = new Moves(now);
  const gate = new Gate({ bridge, store, offers, moves, log, now });
  const links = new Links({ ...parts, gate });
  api.add(TunnelService, tunnelHandlers(gate, links));
  api.add(DeviceService, deviceHandlers({ ...parts, bridge, offers, moves, links }));
  return {
    links,
    identity: bridge,
    openRelayed(greeting, origin, wake) {
      const { reply, candidate } = gate.greet(greeting, { address: "the relay", network: RELAY, origin });
      return { reply, link: candidate && links.open(candidate, wake).end.link };
    },
    close() {
      offers.close();
      links.close();
    },
  };
}
