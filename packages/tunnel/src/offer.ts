import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { asciiBytes, concatBytes } from "./bytes.ts";
import { KEY_BYTES } from "./primitives.ts";

export const OFFER_SECRET_BYTES = 16;

const DIRECT_FORMAT = 1;
/** Used only where there is a relay, so that an app of release 0.1.0 reads every other offer. */
const RELAY_FORMAT = 2;
const HTTPS = "https://";
const PACKED_ADDRESS = 0;
const MAX_FRAGMENT_LENGTH = 2048;
const IPV4_ORIGIN = /^http:\/\/(\d+)\.(\d+)\.(\d+)\.(\d+):(\d+)$/;
const ORIGIN = /^https?:\/\/([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i;
const RELAY_URL = /^https?:\/\/([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?(\/[\w.~%-]+)*$/i;

const NOT_AN_OFFER = 'That is not a whole pairing link. Run "compa pair" on the computer and scan the code it shows.';
const NEWER_OFFER = "That pairing link is from a newer Code Compa. Update this app, then scan it again.";

export interface Offer {
  /** The bridge's public key, in base64url. */
  bridgeKey: string;
  secret: Uint8Array;
  /** Origins such as "http://192.168.1.20:8765", best first, each under 256 characters. With no relay, at least one. */
  addresses: string[];
  /** The relay's URL, under 256 characters and with no slash at its end. */
  relay?: string;
}

function encodeAddress(origin: string): Uint8Array {
  const numbers = IPV4_ORIGIN.exec(origin)?.slice(1).map(Number);
  const port = numbers?.pop();
  if (numbers && port !== undefined) return Uint8Array.of(PACKED_ADDRESS, ...numbers, port >> 8, port & 0xff);
  return Uint8Array.of(origin.length, ...asciiBytes(origin));
}

function encodeRelay(url: string): Uint8Array {
  const short = url.startsWith(HTTPS) ? url.slice(HTTPS.length) : url;
  return Uint8Array.of(short.length, ...asciiBytes(short));
}

/**
 * The offer rides in the fragment, which a browser keeps to itself. Every byte there makes the QR code denser.
 * `page` is the app that the link opens.
 */
export function formatOffer({ bridgeKey, secret, addresses, relay }: Offer, page = relay ?? addresses[0]): string {
  const bytes = concatBytes([
    Uint8Array.of(relay ? RELAY_FORMAT : DIRECT_FORMAT),
    base64Decode(bridgeKey),
    secret,
    Uint8Array.of(addresses.length),
    ...addresses.map(encodeAddress),
    ...(relay ? [encodeRelay(relay)] : []),
  ]);
  return `${page}/#${base64Encode(bytes, "url")}`;
}

function fragmentBytes(text: string): Uint8Array {
  // A link copied out of a terminal may be broken across lines.
  const fragment = text.slice(text.lastIndexOf("#") + 1).replace(/\s/g, "");
  if (fragment.length > MAX_FRAGMENT_LENGTH || fragment.length % 4 === 1 || !/^[\w-]+$/.test(fragment)) {
    throw new Error(NOT_AN_OFFER);
  }
  return base64Decode(fragment);
}

/** Takes a whole link or its fragment. Throws an error that names the next step. */
export function parseOffer(urlOrText: string): Offer {
  let rest = fragmentBytes(urlOrText);
  const take = (length: number): Uint8Array => {
    if (rest.length < length) throw new Error(NOT_AN_OFFER);
    const taken = rest.subarray(0, length);
    rest = rest.subarray(length);
    return taken;
  };
  const takeByte = (): number => take(1)[0] ?? 0;
  const takeAddress = (): string => {
    const length = takeByte();
    if (length === PACKED_ADDRESS) return `http://${take(4).join(".")}:${takeByte() * 256 + takeByte()}`;
    return String.fromCharCode(...take(length));
  };

  const format = takeByte();
  const bridgeKey = base64Encode(take(KEY_BYTES), "url");
  // Formats are numbered from 1, so a large number is some other link's fragment.
  if (format < DIRECT_FORMAT || format >= 16) throw new Error(NOT_AN_OFFER);
  if (format > RELAY_FORMAT) throw new Error(NEWER_OFFER);
  const secret = take(OFFER_SECRET_BYTES);
  const addresses = Array.from({ length: takeByte() }, takeAddress);
  const short = format === RELAY_FORMAT ? String.fromCharCode(...take(takeByte())) : undefined;
  const relay = short === undefined || short.startsWith("http://") ? short : HTTPS + short;
  const leadsSomewhere = relay === undefined ? addresses.length > 0 : RELAY_URL.test(relay);
  if (rest.length > 0 || !leadsSomewhere || !addresses.every((address) => ORIGIN.test(address))) {
    throw new Error(NOT_AN_OFFER);
  }
  return { bridgeKey, secret, addresses, ...(relay && { relay }) };
}
