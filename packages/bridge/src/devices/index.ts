import { randomBytes } from "node:crypto";
import { type Address, DeviceService } from "@compa/proto/device";
import { TunnelService } from "@compa/proto/tunnel";
import { KEY_BYTES, type Peer } from "@compa/tunnel";
import { nodePrimitives } from "@compa/tunnel/node";
import type { Settings } from "../journal/settings.ts";
import type { Database } from "../journal/sqlite.ts";
import type { Log } from "../log.ts";
import type { Api } from "../server/api.ts";
import { findAddresses } from "./addresses.ts";
import { hasExpired, type PairedDevice } from "./device.ts";
import { deviceHandlers, type Listener } from "./device-service.ts";
import { Gate } from "./gate.ts";
import { NamedHosts } from "./hosts.ts";
import { Links } from "./links.ts";
import { Offers } from "./offers.ts";
import { DeviceStore } from "./store.ts";
import { tunnelHandlers } from "./tunnel-service.ts";

interface DevicesOptions {
  api: Api;
  database: Database;
  settings: Settings;
  log: Log;
  now: () => number;
  version: string;
  listener: Listener;
  /** In place of asking the system. */
  addresses?: () => Promise<Address[]>;
}

export interface Devices {
  /** A device is paired that comes over the network. */
  wantsNetwork(): boolean;
  any(): boolean;
  /** Some device has a link now. */
  connected(): boolean;
  /** The owner named this host in an offer. */
  knowsHost(hostname: string): boolean;
  addresses(): Promise<Address[]>;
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
  const gate = new Gate({ bridge, store, offers, log, now });
  const links = new Links({ api, gate, store, log, now, version });

  api.add(TunnelService, tunnelHandlers(gate, links));
  api.add(
    DeviceService,
    deviceHandlers({ bridge, addresses, paired, store, offers, links, hosts, listener, log, now }),
  );
  return {
    wantsNetwork: () => paired().some((device) => device.needsNetwork),
    any: () => paired().length > 0,
    connected: () => store.all().some((device) => links.isConnected(device)),
    knowsHost: (hostname) => hosts.has(hostname),
    addresses,
    close() {
      offers.close();
      links.close();
    },
  };
}
