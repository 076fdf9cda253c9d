import { text as readAll } from "node:stream/consumers";
import type { RelayStatus } from "@compa/proto/remote";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Context } from "../context.ts";
import { ensureBridge, reachBridge } from "../owner.ts";
import { relayJson, relayStatus, relayText } from "../relay-status.ts";
import { printJson } from "../terminal/text.ts";
import {
  type CertificateOptions,
  httpsLine,
  reportHttps,
  startCertificate,
  startTailscale,
  stopHttps,
} from "./https.ts";

const LOCAL = "Local: the bridge uses no relay.";
const PLAIN_HTTP =
  "Warning: this relay is on plain HTTP. Requests stay encrypted, but anyone on the way can read the token or " +
  "rewrite the page, and browsers get no Web Push. Use https:// outside your own network.";

interface Options extends CertificateOptions {
  token?: string;
  appUrl?: string;
}

async function show(context: Context, relay: RelayStatus | undefined, next: string): Promise<void> {
  const https = await reportHttps(await reachBridge(context));
  if (context.json) printJson({ route: relay ? "relay" : "local", relay: relayJson(relay), https });
  else {
    const app = relay?.appUrl && `Offers open the app at ${relay.appUrl}.`;
    console.log([relay ? relayText(relay) : LOCAL, app, https && httpsLine(https), next].filter(Boolean).join("\n"));
  }
}

/** A bridge that was running already has the environment of its start, not this shell's. */
function hintAtProxy(error: unknown): never {
  const { rawMessage, code } = ConnectError.from(error);
  const wasTried = code === Code.FailedPrecondition && !/proxy|token/.test(rawMessage);
  if (!wasTried || !(process.env.HTTPS_PROXY || process.env.https_proxy)) throw error;
  throw new Error(
    `${rawMessage}\nIf the bridge was started without this shell's HTTPS_PROXY, run "compa restart" first.`,
  );
}

async function setRelay(context: Context, given: string | undefined, options: Options): Promise<void> {
  const token = options.token === "-" ? await readAll(process.stdin) : options.token;
  const client = await ensureBridge(context);
  const before = await relayStatus(client);
  // With no URL, only what is named changes.
  const saved = given === undefined ? before : undefined;
  const url = given ?? saved?.url;
  if (url === undefined) throw new Error('No relay is set. Run "compa remote URL --token TOKEN".');
  const { relay } = await client.remote
    .setRelay({ url, token, appUrl: options.appUrl ?? saved?.appUrl })
    .catch(hintAtProxy);
  if (relay?.url.startsWith("http:")) console.error(PLAIN_HTTP);
  if (before?.appUrl && !relay?.appUrl) {
    console.error(`Offers now open the relay's page. To go back, run "compa remote --app-url ${before.appUrl}".`);
  }
  await show(
    context,
    relay,
    'Next, run "compa pair" and scan the code. That pairing works wherever the relay can be reached.',
  );
}

export async function remote(context: Context, url: string | undefined, options: Options): Promise<void> {
  const forRelay = (url ?? options.token ?? options.appUrl) !== undefined;
  if ((options.cert ?? options.key ?? options.host) !== undefined) {
    if (forRelay) throw new Error("A certificate is for this computer, not for a relay. Set one at a time.");
    const client = await startCertificate(context, options);
    return show(context, await relayStatus(client), 'Next, run "compa pair" and scan the code.');
  }
  if (forRelay) return setRelay(context, url, options);
  const relay = await relayStatus(await reachBridge(context));
  await show(context, relay, relay ? "" : 'To reach it from other networks, run "compa remote URL --token TOKEN".');
}

export async function tailscale(context: Context): Promise<void> {
  const client = await startTailscale(context);
  await show(context, await relayStatus(client), 'Next, turn Tailscale on in the phone, and run "compa pair".');
}

export async function off(context: Context): Promise<void> {
  const client = await ensureBridge(context);
  await client.remote.clearRelay({});
  await stopHttps(client);
  await show(context, undefined, "");
}
