import type { OwnerClient } from "@compa/client/node";
import { RelayState } from "@compa/proto/remote";
import { relayStatus, relayText } from "../relay-status.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

export async function checkRelay(client: OwnerClient): Promise<Finding[]> {
  const relay = await relayStatus(client);
  if (!relay) return [];
  const text = relayText(relay);
  if (relay.state === RelayState.CONNECTING) return [warning("relay", text)];
  if (relay.state !== RelayState.CONNECTED) return [problem("relay", text)];
  if (relay.url.startsWith("https:")) return [ok("relay", text)];
  return [warning("relay", `${text} It is on plain HTTP: use https:// outside your own network.`)];
}
