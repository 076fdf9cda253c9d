import { promises as fs } from "node:fs";
import { type NetworkInterfaceInfo, networkInterfaces } from "node:os";
import { create } from "@bufbuild/protobuf";
import { isLoopback } from "@compa/local/loopback";
import { PLATFORM } from "@compa/local/platform";
import { type Address, AddressSchema } from "@compa/proto/device";

type Interfaces = NodeJS.Dict<NetworkInterfaceInfo[]>;

/** How Linux and macOS start, and Windows words, the names of containers', virtual machines' and VPNs' interfaces. */
const VIRTUAL_PREFIX =
  /^(docker|br-|veth|virbr|vnet|vnic|vmnet|vmenet|vboxnet|lx[cd]br|incusbr|podman|cni|flannel|cali|cilium|kube|bridge\d|u?tun|tap|wg|ppp|ipsec|zt|feth|gpd|cscotun|nordlynx|proton)/i;
const VIRTUAL_WORD =
  /vpn|virtual|vmware|vethernet|hyper-v|wsl|tailscale|wireguard|zerotier|mullvad|warp|hamachi|anyconnect|pangp/i;
/** No hardware address at all (a tunnel), and those of VirtualBox's and VMware's host-only adapters. */
const VIRTUAL_MAC = /^(00:00:00:00:00:00|0a:00:27|00:50:56:c0)/;
const WIRELESS = /^(wl|wi-?fi|en0$)/i;

/** Reserved for documentation. It only picks a route: connecting a UDP socket sends nothing. */
const ELSEWHERE = "203.0.113.1";

export const LOOPBACK = "loopback";
/** The network of every link through a relay, whatever the relay says of its peer. */
export const RELAY = "relay";

/** The addresses that another machine might reach, best first. `routed` is the one on the default route. */
export function rankAddresses(interfaces: Interfaces, routed: string | undefined): Address[] {
  const found = Object.entries(interfaces).flatMap(([interfaceName, infos = []]) =>
    infos
      .filter(({ family, internal, address }) => family === "IPv4" && !internal && !address.startsWith("169.254."))
      .map(({ address, mac }) => ({
        host: address,
        interfaceName,
        virtual: VIRTUAL_PREFIX.test(interfaceName) || VIRTUAL_WORD.test(interfaceName) || VIRTUAL_MAC.test(mac),
      })),
  );
  // A VPN needs a real interface under it. With none in sight, the routed one is the real one, whatever its name.
  if (found.every(({ virtual }) => virtual)) {
    for (const address of found) address.virtual = address.host !== routed;
  }
  const rank = ({ host, interfaceName, virtual }: (typeof found)[number]): number =>
    (virtual ? 4 : 0) + (host === routed ? 0 : 2) + (WIRELESS.test(interfaceName) ? 0 : 1);
  return found.sort((a, b) => rank(a) - rank(b)).map((address) => create(AddressSchema, address));
}

/** Reads Linux's /proc/net/route. */
export function defaultInterface(table: string): string | undefined {
  const defaults = table.split("\n").flatMap((line) => {
    const [name, destination, , , , , metric, mask] = line.split(/\s+/);
    return destination === "00000000" && mask === "00000000" ? [{ name, metric: Number(metric) }] : [];
  });
  return defaults.sort((a, b) => a.metric - b.metric)[0]?.name;
}

async function probeRoute(): Promise<string | undefined> {
  const socket = process.getBuiltinModule("node:dgram").createSocket("udp4");
  const routed = await new Promise<string | undefined>((resolve) => {
    socket.once("error", () => resolve(undefined));
    socket.once("connect", () => resolve(socket.address().address));
    socket.connect(9, ELSEWHERE);
  });
  socket.close();
  return routed;
}

let probed: { hosts: string; routed: string } | undefined;

/** A probe looks like an outbound connection to whoever watches, so it is the last resort. */
async function routedAddress(found: Address[]): Promise<string | undefined> {
  if (PLATFORM.hasProc) {
    const name = defaultInterface(await fs.readFile("/proc/net/route", "latin1").catch(() => ""));
    return found.find(({ interfaceName }) => interfaceName === name)?.host;
  }
  if (found.length === 0 || found.filter(({ virtual }) => !virtual).length === 1) return undefined;
  const hosts = found.map(({ host }) => host).join();
  if (probed?.hosts === hosts) return probed.routed;
  const routed = await probeRoute();
  probed = routed ? { hosts, routed } : undefined;
  return routed;
}

export async function findAddresses(): Promise<Address[]> {
  const interfaces = networkInterfaces();
  return rankAddresses(interfaces, await routedAddress(rankAddresses(interfaces, undefined)));
}

function subnet(address: string, netmask: string): string {
  const mask = netmask.split(".").map(Number);
  const masked = address.split(".").map((part, index) => Number(part) & (mask[index] ?? 0));
  return `${masked.join(".")}/${netmask}`;
}

/** Names the network that a peer is on: our own subnet if it shares that, and otherwise its near neighbours. */
export function networkOf(remote: string, local: string, interfaces: Interfaces = networkInterfaces()): string {
  if (isLoopback(remote)) return LOOPBACK;
  if (remote.includes(":")) return remote.split(":", 4).join(":");
  const ours = Object.values(interfaces)
    .flat()
    .find((info) => info?.address === local);
  const shared = ours?.family === "IPv4" && subnet(remote, ours.netmask) === subnet(local, ours.netmask);
  return subnet(remote, shared ? ours.netmask : "255.255.255.0");
}
