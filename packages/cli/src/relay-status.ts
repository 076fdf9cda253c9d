import type { OwnerClient } from "@compa/client/node";
import { RelayState, type RelayStatus } from "@compa/proto/remote";
import { Code, ConnectError } from "@connectrpc/connect";
import { ago } from "./terminal/text.ts";

/** Undefined if no relay is set, which also goes for a bridge from before there were any. */
export async function relayStatus(client: OwnerClient): Promise<RelayStatus | undefined> {
  try {
    return (await client.remote.getRemote({})).relay;
  } catch (error) {
    if (ConnectError.from(error).code === Code.Unimplemented) return undefined;
    throw error;
  }
}

export function relayJson(relay: RelayStatus | undefined): object | null {
  if (!relay) return null;
  const { url, appUrl, state, since, problem, proxy } = relay;
  const word = RelayState[state].toLowerCase();
  return { url, appUrl: appUrl || null, state: word, since, problem: problem || null, proxy: proxy || null };
}

export function relayText({ url, state, since, problem, proxy }: RelayStatus): string {
  const relay = `the relay at ${url}${proxy && `, through the proxy at ${proxy}`}`;
  if (state === RelayState.CONNECTED) return `Connected to ${relay}.`;
  if (state === RelayState.CONNECTING) return `Connecting to ${relay}.`;
  return `Cut off from ${relay} (${ago(since)}), and still trying. ${problem}`;
}
