import type { Address, Device, DeviceService } from "@compa/proto/device";
import { Refusal } from "@compa/proto/tunnel";
import { formatOffer, type Peer } from "@compa/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Log } from "../log.ts";
import type { Caller } from "../server/access.ts";
import type { Handlers } from "../server/api.ts";
import { describeDevice, noSuchDevice, type PairedDevice, terminalBar } from "./device.ts";
import type { NamedHosts } from "./hosts.ts";
import type { Links } from "./links.ts";
import { chooseWays, readGrant } from "./offering.ts";
import type { Offers } from "./offers.ts";
import type { KnownRoutes } from "./routes.ts";
import type { DeviceStore } from "./store.ts";
import { checkRoomForSuccessor, type Moves, successorsOf } from "./successors.ts";

export interface Listener {
  readonly port: number;
  openToNetwork(): Promise<void>;
}

interface ServiceParts {
  bridge(): Peer;
  addresses(): Promise<Address[]>;
  /** The devices that have not expired. */
  paired(): PairedDevice[];
  store: DeviceStore;
  offers: Offers;
  moves: Moves;
  links: Links;
  hosts: NamedHosts;
  routes: KnownRoutes;
  listener: Listener;
  log: Log;
  now(): number;
}

export function deviceHandlers(parts: ServiceParts): Handlers<typeof DeviceService> {
  const { paired, store, offers, moves, links, hosts, routes, listener, log, now } = parts;
  const describe = (device: PairedDevice): Device => describeDevice(device, links.isConnected(device), now());
  const find = (id: string): PairedDevice => {
    const device = paired().find((other) => other.id === id);
    if (device) return device;
    throw noSuchDevice();
  };
  const deviceOf = (caller: Caller): PairedDevice => find(caller.kind === "device" ? caller.id : "");
  const revoke = (device: PairedDevice): void => {
    store.remove(device);
    links.dismiss(device, Refusal.REMOVED);
    log.info(`Revoked device ${device.id} (${device.name}).`);
  };

  return {
    async createOffer(request) {
      const grant = readGrant(request);
      const found = await parts.addresses();
      const { page, addresses, relay, named, needsNetwork } = chooseWays(request, found, listener.port, routes);
      if (named) hosts.add(named);
      if (needsNetwork) await listener.openToNetwork();
      const { id, secret, expiresAt } = offers.make({ grant, thisComputer: request.thisComputer, needsNetwork });
      const bridgeKey = Buffer.from(parts.bridge().identity.publicKey).toString("base64url");
      const url = formatOffer({ bridgeKey, secret, addresses, relay }, page);
      return { offerId: id, url, expiresAt, addresses: found };
    },

    async createSuccessorOffer({ move }, { caller }) {
      const device = deviceOf(caller);
      // A page on a relay needs no port here, but the native app that succeeds it does.
      const needsNetwork = device.needsNetwork || (!device.onlyFrom && routes.appUrl !== undefined);
      if (needsNetwork) await listener.openToNetwork();
      checkRoomForSuccessor(device, paired());
      if (move) moves.check(device);
      const madeBy = { publicKey: device.publicKey, move };
      const { secret, expiresAt } = offers.make({ grant: device, thisComputer: false, needsNetwork, madeBy });
      return { secret, expiresAt };
    },

    allowMove({ id }) {
      moves.allow(find(id));
      return {};
    },

    async awaitPairing({ offerId }, { signal }) {
      const device = await offers.outcome(offerId, signal);
      return { device: device && describe(device) };
    },

    listDevices: () => ({ devices: paired().map(describe) }),

    revokeDevice({ id, keepSuccessors }) {
      const successors = successorsOf(id, paired());
      const revoked = [...paired().filter((device) => device.id === id), ...(keepSuccessors ? [] : successors)];
      if (revoked.length === 0) throw noSuchDevice();
      for (const device of revoked) revoke(device);
      return { revoked: revoked.map(describe), keptSuccessors: keepSuccessors ? successors.map(describe) : [] };
    },

    renewDevice({ id }) {
      const renewed = { ...find(id), renewedAt: now() };
      store.save(renewed);
      links.announce(renewed);
      return {};
    },

    grantTerminal({ id, granted }) {
      const device = { ...find(id), terminal: granted };
      const bar = granted && terminalBar(device);
      if (bar) throw new ConnectError(bar, Code.FailedPrecondition);
      store.save(device);
      links.announce(device);
      log.info(`Turned the terminal ${granted ? "on" : "off"} for device ${device.id} (${device.name}).`);
      return {};
    },

    unpair(_request, { caller }) {
      revoke(deviceOf(caller));
      return {};
    },
  };
}
