import { resolve } from "node:path";
import type { OwnerClient } from "@compa/client/node";
import type { Https } from "@compa/proto/https";
import type { Context } from "../context.ts";
import { ensureBridge } from "../owner.ts";
import { startServing, stopServing } from "../tailscale.ts";

const DEFAULT_PORT = 8443;

export interface CertificateOptions {
  cert?: string;
  key?: string;
  host?: string;
}

interface HttpsReport {
  kind: "tailscale" | "certificate";
  url: string;
  problem: string | null;
}

function withdraw(https: Https | undefined): void {
  if (https?.kind.case === "tailscalePort") stopServing(https.origin, https.kind.value);
}

export async function startTailscale(context: Context): Promise<OwnerClient> {
  const client = await ensureBridge(context);
  const { port } = await client.bridge.getStatus({});
  const { https: earlier } = await client.https.getHttps({});
  const origin = startServing(port, earlier?.kind.case === "tailscalePort" ? earlier.kind.value : undefined);
  await client.https.setHttps({ https: { origin, kind: { case: "tailscalePort", value: port } } });
  return client;
}

export async function startCertificate(
  context: Context,
  { cert, key, host }: CertificateOptions,
): Promise<OwnerClient> {
  if (!cert || !key || !host) {
    throw new Error('Give all three: "compa remote --cert fullchain.pem --key privkey.pem --host desk.example".');
  }
  const client = await ensureBridge(context);
  const { https: earlier } = await client.https.getHttps({});
  const origin = `https://${host.toLowerCase()}${/:\d+$/.test(host) ? "" : `:${DEFAULT_PORT}`}`;
  const files = { certificate: resolve(cert), key: resolve(key) };
  await client.https.setHttps({ https: { origin, kind: { case: "files", value: files } } });
  withdraw(earlier);
  return client;
}

/** Our side goes first, so that the bridge refuses the name even if Tailscale cannot be told. */
export async function stopHttps(client: OwnerClient): Promise<void> {
  const { https } = await client.https.getHttps({});
  if (!https) return;
  await client.https.setHttps({});
  try {
    withdraw(https);
  } catch (cause) {
    throw new Error('Tailscale still forwards to this computer. Remove that: see "tailscale serve status".', { cause });
  }
}

/** Or Tailscale would go on forwarding to whichever program takes the port next. */
export async function releaseTailscale(client: OwnerClient): Promise<void> {
  const running = await client.https.getHttps({}).catch(() => undefined);
  if (running?.https?.kind.case === "tailscalePort") await stopHttps(client);
}

export async function reportHttps(client: OwnerClient): Promise<HttpsReport | null> {
  const { https, problem } = await client.https.getHttps({});
  if (!https) return null;
  return {
    kind: https.kind.case === "files" ? "certificate" : "tailscale",
    url: https.origin,
    problem: problem || null,
  };
}

export function httpsLine({ kind, url, problem }: HttpsReport): string {
  const how = kind === "tailscale" ? "through Tailscale" : "with your certificate";
  return `HTTPS at ${url}, ${how}${problem ? `, is not working. ${problem}` : "."}`;
}
