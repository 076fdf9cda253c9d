import { Code, ConnectError } from "@connectrpc/connect";
import type { Settings } from "../journal/settings.ts";

const HOSTS_KEPT = 32;
const MAX_HOST_LENGTH = 240;
const HOST_AND_PORT = /^(\w[\w-]*(?:\.\w[\w-]*)*|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i;
const NOBODY = new Set(["0.0.0.0", "[::]"]);

/** Reads the owner's `--host`. The hostname comes back as a browser will write it in its Host header. */
export function parseHost(host: string, defaultPort: number): { hostname: string; port: number } {
  const [, name, digits] = (host.length <= MAX_HOST_LENGTH && HOST_AND_PORT.exec(host)) || [];
  const port = digits ? Number(digits) : defaultPort;
  const hostname = name && URL.canParse(`http://${name}`) && new URL(`http://${name}`).hostname;
  if (hostname && !NOBODY.has(hostname) && port >= 1 && port <= 0xffff) return { hostname, port };
  throw new ConnectError(
    'That is not a host that a phone could open. Give a name or an address, with a port if needed: "--host 192.168.1.20" or "--host desk.local:8765".',
    Code.InvalidArgument,
  );
}

/** The names that the owner has put in offers, which the server must then accept in a Host header. */
export class NamedHosts {
  readonly #settings: Settings;
  #names: string[] | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  has(hostname: string): boolean {
    return this.#load().includes(hostname.toLowerCase());
  }

  add(hostname: string): void {
    const names = [...new Set([hostname, ...this.#load()])].slice(0, HOSTS_KEPT);
    this.#settings.set("hosts", names.join(" "));
    this.#names = names;
  }

  #load(): string[] {
    this.#names ??= this.#settings.get("hosts")?.split(" ") ?? [];
    return this.#names;
  }
}
