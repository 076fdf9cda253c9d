import { randomBytes } from "node:crypto";
import { type Address, DeviceService } from "@compa/proto/device";
import { TunnelService } from "@compa/proto/tunnel";
import { KEY_BYTES, type Link, type Peer } from "@compa/tunnel";
import { nodePrimitives } from "@compa/tunnel/node";
import type { Settings } from "../journal/settings.ts";
import type { Database } from "../journal/sqlite.ts";
import type { Log } from "../log.ts";
import type { OriginalOf } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import { findAddresses, RELAY } from "./addresses.ts";
import { hasExpired, type PairedDevice } from "./device.ts";
import { deviceHandlers, type Listener } from "./device-service.ts";
import { Gate } from "./gate.ts";
import { NamedHosts } from "./hosts.ts";
import { Links } from "./links.ts";
import { Offers } from "./offers.ts";
import { KnownRoutes, type Remote } from "./routes.ts";
import { DeviceStore } from "./store.ts";
import { Moves } from "./successors.ts";
import { tunnelHandlers } from "./tunnel-service.ts";

interface DevicesOptions {
  api: Api;
  database: Database;
  settings: Settings;
  log: Log;
  now: () => number;
  version: string;
  listener: Listener;
  originalOf?: OriginalOf;
  /** In place of asking the system. */
  addresses?: () => Promise<Address[]>;
}

export interface Devices {
  /** A device is paired that comes over the network. */
  wantsNetwork(): boolean;
  any(): boolean;
  /** The devices that have not expired. */
  paired(): PairedDevice[];
  /** A device was stored or revoked. */
  onChange(watcher: () => void): void;
  /** Some device has a link now. */
  connected(): boolean;
  /** The owner named this host in an offer. */
  knowsHost(hostname: string): boolean;
  addresses(): Promise<Address[]>;
  /** The bridge's own key. */
  identity(): Peer;
  /** Offers and welcomes follow it. With none, the links through a relay end. */
  setRemote(remote: Remote | undefined): void;
  /** Where the bridge is served over HTTPS. Offers and welcomes follow it. */
  setHttpsOrigin(origin: string | undefined): void;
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

/** Registers DeviceService and TunnelService. */
export function serveDevices(options: DevicesOptions): Devices {
  const { api, settings, log, now, version, listener, addresses = findAddresses } = options;
  let identity: Peer | undefined;
  // On first use, so that the start pays for no cryptography.
  const bridge = (): Peer => {
    identity ??= loadIdentity(settings);
    return identity;
  };
  const store = new DeviceStore(options.database);
  const paired = (): PairedDevice[] => store.all().filter((device) => !hasExpired(device, now()));
  const offers = new Offers(now);
  const hosts = new NamedHosts(settings);
  const moves = new Moves(now);
  const routes = new KnownRoutes({ listener, addresses, now, changed: () => links.announceAll() });
  const gate = new Gate({ bridge, store, offers, moves, log, now });
  const links: Links = new Links({ api, gate, store, routes, log, now, version, originalOf: options.originalOf });

  api.add(TunnelService, tunnelHandlers(gate, links));
  api.add(
    DeviceService,
    deviceHandlers({ bridge, addresses, paired, store, offers, moves, links, hosts, routes, listener, log, now }),
  );
  return {
    wantsNetwork: () => paired().some((device) => device.needsNetwork),
    paired,
    onChange: (watcher) => store.onChange(watcher),
    any: () => paired().length > 0,
    connected: () => store.all().some((device) => links.isConnected(device)),
    knowsHost: (hostname) => hosts.has(hostname),
    addresses,
    identity: bridge,
    setRemote(remote) {
      if (!remote) links.closeRelayed();
      routes.setRemote(remote);
    },
    setHttpsOrigin: (origin) => routes.setHttpsOrigin(origin),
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
