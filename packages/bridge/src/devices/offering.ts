import { isAbsolute } from "node:path";
import { isLoopback } from "@compa/local/loopback";
import { type Address, type CreateOfferRequest, Scope } from "@compa/proto/device";
import { Code, ConnectError } from "@connectrpc/connect";
import { cleanName, type Grant } from "./device.ts";
import { parseHost } from "./hosts.ts";
import type { KnownRoutes } from "./routes.ts";

/** With four, an offer still fits a QR code of 41 modules. */
const ADDRESSES_PER_OFFER = 4;
/** The relay's name takes their room, and a device learns the rest in the tunnel. */
const ADDRESSES_BESIDE_A_RELAY = 2;
const MAX_WORKSPACES = 64;

interface Ways {
  /** The app that the link opens. */
  page?: string;
  addresses: string[];
  relay?: string;
  /** The hostname that the owner gave. */
  named?: string;
  needsNetwork: boolean;
}

function noAddress(addresses: Address[]): ConnectError {
  const listed = addresses.map(({ host, interfaceName }) => `${host} on ${interfaceName}`).join(", ");
  return new ConnectError(
    `This computer has no address that a phone is likely to reach${listed && ` (only ${listed})`}. ` +
      'Join a Wi-Fi network, name an address with "compa pair --host", or answer in a browser here with "compa open".',
    Code.FailedPrecondition,
  );
}

/** What the owner asks to give the new device. */
export function readGrant({ scope, workspaces, name }: CreateOfferRequest): Grant {
  if (!(scope in Scope)) {
    throw new ConnectError('There is no such scope. Use "watch", "answer" or "drive".', Code.InvalidArgument);
  }
  if (workspaces.length > MAX_WORKSPACES || !workspaces.every((folder) => isAbsolute(folder))) {
    throw new ConnectError(`Name at most ${MAX_WORKSPACES} workspaces, each by its full path.`, Code.InvalidArgument);
  }
  return { scope: scope || Scope.DRIVE, workspaces: [...new Set(workspaces)], givenName: name && cleanName(name) };
}

/** The ways to the bridge that an offer names. */
export function chooseWays(request: CreateOfferRequest, found: Address[], port: number, routes: KnownRoutes): Ways {
  const { host, thisComputer, direct } = request;
  if (thisComputer && host) {
    throw new ConnectError("An offer for this computer takes no host. Leave one of them out.", Code.InvalidArgument);
  }
  if (thisComputer) return { addresses: [`http://127.0.0.1:${port}`], needsNetwork: false };

  const { relay, httpsOrigin } = routes;
  const named = host ? parseHost(host, port) : undefined;
  const page = direct || (named && !relay) ? undefined : routes.appUrl;
  const real = found.filter(({ virtual }) => !virtual);
  if (!page && !named && real.length === 0) throw noAddress(found);
  const needsNetwork = !named || !isLoopback(named.hostname);
  const wifi = needsNetwork ? (page ? real : found).map((address) => `http://${address.host}:${port}`) : [];
  const addresses = new Set([
    ...(named ? [`http://${named.hostname}:${named.port}`] : []),
    ...(page && httpsOrigin ? [httpsOrigin] : []),
    ...wifi,
  ]);
  const [first] = addresses;
  const room = relay ? ADDRESSES_BESIDE_A_RELAY : ADDRESSES_PER_OFFER;
  return { page: page ?? first, addresses: [...addresses].slice(0, room), relay, named: named?.hostname, needsNetwork };
}
