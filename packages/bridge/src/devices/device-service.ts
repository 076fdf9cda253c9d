import { type Address, type CreateOfferRequest, type Device, type DeviceService, Scope } from "@compa/proto/device";
import { Refusal } from "@compa/proto/tunnel";
import { formatOffer, type Peer } from "@compa/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Log } from "../log.ts";
import type { Handlers } from "../server/api.ts";
import { isLoopback } from "./addresses.ts";
import { describeDevice, type PairedDevice } from "./device.ts";
import { type NamedHosts, parseHost } from "./hosts.ts";
import type { Links } from "./links.ts";
import type { Offers } from "./offers.ts";
import type { DeviceStore } from "./store.ts";

/** With four, an offer still fits a QR code of 41 modules. */
const ADDRESSES_PER_OFFER = 4;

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
  links: Links;
  hosts: NamedHosts;
  listener: Listener;
  log: Log;
  now(): number;
}

function noAddress(addresses: Address[]): ConnectError {
  const listed = addresses.map(({ host, interfaceName }) => `${host} on ${interfaceName}`).join(", ");
  return new ConnectError(
    `This computer has no address that a phone is likely to reach${listed && ` (only ${listed})`}. ` +
      'Join a Wi-Fi network, name an address with "compa pair --host", or answer in a browser here with "compa open".',
    Code.FailedPrecondition,
  );
}

function leadingHost(
  { host, thisComputer }: CreateOfferRequest,
  addresses: Address[],
  port: number,
): { hostname: string; port: number } {
  if (thisComputer && host) {
    throw new ConnectError("An offer for this computer takes no host. Leave one of them out.", Code.InvalidArgument);
  }
  if (thisComputer) return { hostname: "127.0.0.1", port };
  if (host) return parseHost(host, port);
  const [best] = addresses;
  if (!best || best.virtual) throw noAddress(addresses);
  return { hostname: best.host, port };
}

export function deviceHandlers(parts: ServiceParts): Handlers<typeof DeviceService> {
  const { store, offers, links, hosts, listener, log, now } = parts;
  const describe = (device: PairedDevice): Device => describeDevice(device, links.isConnected(device), now());
  const find = (id: string): PairedDevice => {
    const device = parts.paired().find((paired) => paired.id === id);
    if (device) return device;
    throw new ConnectError('No device has that id. "compa devices" lists them.', Code.NotFound);
  };
  const revoke = (device: PairedDevice): void => {
    store.remove(device);
    links.dismiss(device, Refusal.REMOVED);
    log.info(`Revoked device ${device.id} (${device.name}).`);
  };

  return {
    async createOffer(request) {
      if (!(request.scope in Scope)) {
        throw new ConnectError('There is no such scope. Use "watch", "answer" or "drive".', Code.InvalidArgument);
      }
      const addresses = await parts.addresses();
      const lead = leadingHost(request, addresses, listener.port);
      const needsNetwork = !isLoopback(lead.hostname);
      if (request.host) hosts.add(lead.hostname);
      if (needsNetwork) await listener.openToNetwork();
      const others = needsNetwork ? addresses.map(({ host }) => `http://${host}:${listener.port}`) : [];
      const offer = offers.make({
        scope: request.scope || Scope.DRIVE,
        thisComputer: request.thisComputer,
        needsNetwork,
      });
      const url = formatOffer({
        bridgeKey: Buffer.from(parts.bridge().identity.publicKey).toString("base64url"),
        secret: offer.secret,
        addresses: [...new Set([`http://${lead.hostname}:${lead.port}`, ...others])].slice(0, ADDRESSES_PER_OFFER),
      });
      return { offerId: offer.id, url, expiresAt: offer.expiresAt, addresses };
    },

    async awaitPairing({ offerId }, { signal }) {
      const device = await offers.outcome(offerId, signal);
      return { device: device && describe(device) };
    },

    listDevices: () => ({ devices: parts.paired().map(describe) }),

    revokeDevice({ id }) {
      revoke(find(id));
      return {};
    },

    renewDevice({ id }) {
      const renewed = { ...find(id), renewedAt: now() };
      store.save(renewed);
      links.announce(renewed);
      return {};
    },

    unpair(_request, { caller }) {
      if (caller.kind === "device") revoke(find(caller.id));
      return {};
    },
  };
}
