import { shortHash } from "@compa/local/text/short-hash";

/** Every provider takes a name of this length in letters, digits, `_` and `-`. */
const MAX_NAME = 64;
const MAX_SERVER = 24;

const plain = (name: string) => name.replace(/[^\w-]+/g, "_");

/** `name` if it fits and is free, and else its start with a hash of `identity`, which is the same in every session. */
function claim(name: string, identity: string, length: number, taken: Set<string>): string {
  let claimed = name;
  for (let attempt = 0; claimed.length > length || taken.has(claimed); attempt++) {
    const hash = shortHash(`${attempt} ${identity}`, 6);
    claimed = `${name.slice(0, length - 7).replace(/_$/, "")}_${hash}`;
  }
  taken.add(claimed);
  return claimed;
}

/** It holds no `__` and ends in no `_`, so a client can tell where it ends in `mcp__SERVER__TOOL`. */
export function serverName(given: string, taken: Set<string>): string {
  const name = plain(given).replace(/_+/g, "_").replace(/^_|_$/g, "");
  return claim(name || "server", given, MAX_SERVER, taken);
}

export function toolName(server: string, given: string, taken: Set<string>): string {
  return claim(`mcp__${server}__${plain(given) || "tool"}`, given, MAX_NAME, taken);
}
