import type { Database } from "@compa/local/sqlite";
import type { Address } from "@compa/proto/device";
import { lazy } from "@compa/serve/lazy";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import type { OriginalOf } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import { findAddresses } from "./addresses.ts";
import { hasExpired, type PairedDevice } from "./device.ts";
import type { Listener } from "./device-service.ts";
import { NamedHosts } from "./hosts.ts";
import type { Linking } from "./linking.ts";
import { KnownRoutes, type Remote } from "./routes.ts";
import { DeviceStore } from "./store.ts";

/** For this long after it has expired, a device can still come and be told so. */
const TOLD_FOR_MS = 30 * 24 * 3600_000;

export interface DevicesOptions {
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
  /** A device that comes over the network is paired, or has lately expired. */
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
  linking(): Promise<Linking>;
  /** Offers and welcomes follow it. With none, the links through a relay end. */
  setRemote(remote: Remote | undefined): void;
  /** Where the bridge is served over HTTPS. Offers and welcomes follow it. */
  setHttpsOrigin(origin: string | undefined): void;
  close(): void;
}

/** The paired devices. The tunnel and its cryptography are loaded when one of them, or an offer, first needs them. */
export function serveDevices(options: DevicesOptions): Devices {
  const { api, settings, now, listener, addresses = findAddresses } = options;
  const store = new DeviceStore(options.database);
  const paired = (): PairedDevice[] => store.all().filter((device) => !hasExpired(device, now()));
  const hosts = new NamedHosts(settings);
  let loaded: Linking | undefined;
  const routes = new KnownRoutes({ listener, addresses, now, changed: () => loaded?.links.announceAll() });
  const linking = lazy(async () => {
    const { serveLinks } = await import("./linking.ts");
    loaded = serveLinks({ ...options, addresses, store, hosts, routes, paired });
    return loaded;
  });
  for (const service of ["TunnelService", "DeviceService"]) api.addLazily(service, async () => void (await linking()));
  return {
    wantsNetwork: () => store.all().some((device) => device.needsNetwork && !hasExpired(device, now() - TOLD_FOR_MS)),
    paired,
    onChange: (watcher) => store.onChange(watcher),
    any: () => paired().length > 0,
    connected: () => store.all().some((device) => loaded?.links.isConnected(device)),
    knowsHost: (hostname) => hosts.has(hostname),
    addresses,
    linking,
    setRemote(remote) {
      if (!remote) loaded?.links.closeRelayed();
      routes.setRemote(remote);
    },
    setHttpsOrigin: (origin) => routes.setHttpsOrigin(origin),
    close: () => loaded?.close(),
  };
}
