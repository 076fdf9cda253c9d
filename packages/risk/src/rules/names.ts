// Patterns for hosts and tools.
import type { Action } from "../rating.ts";
import { PatternError } from "./rule.ts";
import { fitsText } from "./wildcard.ts";

export function fitsName(pattern: string, name: string): boolean {
  return fitsText(pattern.toLowerCase().split("*"), name.toLowerCase());
}

/** As a URL would hold it: in lower case, and in ASCII. */
export function hostPattern(pattern: string): string {
  const bare = pattern.replace(/^https?:\/\//i, "").replace(/\.?\/?$/, "");
  if (!/^([\p{L}\p{N}_.*-]+|\[[\da-f:]+\])$/iu.test(bare) || !URL.canParse(`http://${bare}`)) {
    throw new PatternError('Give a host with no port and no path, such as "docs.rs" or "*.github.com".');
  }
  return new URL(`http://${bare}`).hostname;
}

/** Some agents write a server's tool as `mcp__server__tool`. */
export function toolPattern(pattern: string): string {
  return pattern.replace(/^mcp__(.+?)__/, "$1/");
}

export function toolName({ name, server }: Extract<Action, { kind: "tool" }>): string {
  return server ? `${server}/${name}` : toolPattern(name);
}
