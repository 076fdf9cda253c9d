import type { Agent } from "node:http";
import { isIPv4 } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "./loopback.ts";

/**
 * The proxy that HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY choose for an http(s) or ws(s) URL. HTTPS_PROXY alone
 * also serves plain URLs, since it is then the only way out. What stays on this computer never goes through one.
 */
export function proxyFor(url: URL): URL | undefined {
  if (isLoopback(url.hostname)) return undefined;
  const secure = url.protocol === "https:" || url.protocol === "wss:";
  const port = url.port || (secure ? 443 : 80);
  const proxyOf = (host: string): string =>
    (!secure && getProxyForUrl(`http://${host}:${port}`)) || getProxyForUrl(`https://${host}:${port}`);
  // Where the library differs from curl, curl is followed: a name in NO_PROXY covers those under it, and a proxy with
  // no scheme is plain HTTP.
  const labels = isIPv4(url.hostname) ? [url.hostname] : url.hostname.split(".");
  const domains = labels.map((_, index) => labels.slice(index).join(".")).filter(Boolean);
  if (!domains.every(proxyOf)) return undefined;
  const named = proxyOf(url.hostname);
  const bare = /^https:\/\/(.+)/.exec(named)?.[1];
  const { https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY } = process.env;
  const proxy = bare && [https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY].includes(bare) ? `http://${bare}` : named;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  throw new Error('The proxy must be an http:// or https:// URL. Correct HTTPS_PROXY, then run "compa restart".');
}

/**
 * The one way out, for the relay link, pushes and models. Undefined means a direct connection. `signal` lets go of a silent
 * proxy, which ending the request does not.
 */
export async function agentFor(url: URL, signal?: AbortSignal): Promise<Agent | undefined> {
  const proxy = proxyFor(url);
  if (!proxy) return undefined;
  // Proxies often refuse CONNECT to port 80, so a plain request is handed over whole. A WebSocket cannot be.
  if (url.protocol === "http:") return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { signal });
  return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { signal });
}
