import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { plainAddress } from "@compa/serve/address";

/** One subscriber has a whole /64. */
function subscriber(ipv6: string): string {
  const [head = [], tail = []] = ipv6.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = Array.from({ length: Math.max(0, 8 - head.length - tail.length) }, () => "0");
  const groups = [...head, ...zeros, ...tail].slice(0, 4);
  return groups.map((group) => Number.parseInt(group, 16).toString(16)).join(":");
}

/**
 * What rate limits count by. Each of our `proxies` adds its peer to the end of X-Forwarded-For, so all that stands
 * before their entries is the client's own word.
 */
export function clientAddress(request: IncomingMessage, proxies: number): string {
  const entries = proxies > 0 ? String(request.headers["x-forwarded-for"] ?? "").split(",") : [];
  // Some proxies add the port.
  const forwarded = entries
    .at(-proxies)
    ?.trim()
    .replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  return clientAt(forwarded && isIP(forwarded) ? forwarded : (request.socket.remoteAddress ?? ""));
}

export function clientAt(address: string): string {
  const plain = plainAddress(address);
  return isIP(plain) === 6 ? subscriber(plain) : plain;
}
