// Where pushes may go. Only the owner names a server, so no device can aim the bridge at an address of its choice.
import { ECDH, randomBytes } from "node:crypto";
import { invalid } from "@compa/local/refusal";
import { Channel, type WebPushEndpoint } from "@compa/proto/push";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Settings } from "../journal/settings.ts";
import type { Address } from "./subscriptions.ts";

const SERVERS = {
  [Channel.NTFY]: { setting: "push-server-ntfy", otherwise: "https://ntfy.sh" },
  [Channel.WEB_PUSH]: { setting: "push-server-web", otherwise: "" },
  [Channel.EXPO]: { setting: "push-server-expo", otherwise: "https://exp.host" },
} as const;
/** The push services of Chrome and its kin, Chromium's own builds, Firefox, Safari and Edge. */
const BROWSER_SERVICES =
  /^https:\/\/(fcm\.googleapis\.com|jmt17\.google\.com|[\w.-]+\.(push\.services\.mozilla\.com|push\.apple\.com|notify\.windows\.com))$/;
const MAX_URL_LENGTH = 2048;
const TOPIC_BYTES = 16;
const AUTH_BYTES = 16;
const POINT_BYTES = 65;

type RealChannel = keyof typeof SERVERS;

function parseUrl(text: string): URL {
  const url = text.length <= MAX_URL_LENGTH && /^https?:\/\//i.test(text) && URL.canParse(text) && new URL(text);
  if (!url) throw invalid("That is not a web address. Give one that starts with https:// or http://.");
  return url;
}

/** With its user and password, and no closing slash. */
function parseServer(text: string): string {
  const url = parseUrl(text);
  if (url.search || url.hash)
    throw invalid('Leave out all from "?" or "#". A token goes in front: https://:TOKEN@host.');
  return url.href.replace(/[/?#]+$/, "");
}

export function withoutPassword(address: string): string {
  return Object.assign(new URL(address), { username: "", password: "" }).href;
}

export class Servers {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get(channel: RealChannel): string {
    return this.#settings.get(SERVERS[channel].setting) || SERVERS[channel].otherwise;
  }

  set(channel: Channel, url: string): void {
    if (!channel || !(channel in SERVERS)) throw invalid('There is no such channel. Use "ntfy", "web-push" or "expo".');
    this.#settings.set(SERVERS[channel].setting, url && parseServer(url));
  }

  /** A server that is named here also carries the topics that devices ask for later. */
  ntfyTopic(named: string, before: Address | undefined): Address {
    const url = parseServer(named || this.get(Channel.NTFY));
    const cut = named && new URL(url).pathname !== "/" ? url.lastIndexOf("/") : url.length;
    const [server, topic] = [url.slice(0, cut), url.slice(cut + 1)];
    if (!/^[\w-]{0,64}$/.test(topic))
      throw invalid('An ntfy topic has at most 64 letters, digits, "-" and "_". Choose another.');
    if (named) this.set(Channel.NTFY, server);
    const sameServer = before?.channel === Channel.NTFY && new URL(before.url).origin === new URL(server).origin;
    const own = sameServer ? before.url.split("/").at(-1) : `compa-${randomBytes(TOPIC_BYTES).toString("hex")}`;
    return { channel: Channel.NTFY, url: `${server}/${topic || own}` };
  }

  allowsEndpoint(endpoint: string): boolean {
    const { origin } = new URL(endpoint);
    const named = this.get(Channel.WEB_PUSH);
    return BROWSER_SERVICES.test(origin) || (!!named && origin === new URL(named).origin);
  }

  webEndpoint({ url, p256dh, auth }: WebPushEndpoint): Address {
    const { href, origin } = parseUrl(url);
    if (!this.allowsEndpoint(href)) {
      const next = `If you trust it, run "compa notify server web-push ${origin}" on the computer.`;
      throw new ConnectError(`This browser's push service is not a known one. ${next}`, Code.PermissionDenied);
    }
    if (!isPoint(Buffer.from(p256dh, "base64url")) || Buffer.from(auth, "base64url").length !== AUTH_BYTES) {
      throw invalid("The browser's push keys are not valid. Turn notifications off and on again.");
    }
    const tidy = (key: string): string => Buffer.from(key, "base64url").toString("base64url");
    return { channel: Channel.WEB_PUSH, url: href, p256dh: tidy(p256dh), auth: tidy(auth) };
  }
}

function isPoint(key: Buffer): boolean {
  try {
    return ECDH.convertKey(key, "prime256v1").length === POINT_BYTES && key.length === POINT_BYTES;
  } catch {
    return false;
  }
}

export function expoToken(token: string): Address {
  if (!/^Expo(nent)?PushToken\[[\x21-\x7e]{1,200}\]$/.test(token))
    throw invalid("That is not an Expo push token. Update the app.");
  return { channel: Channel.EXPO, token };
}
