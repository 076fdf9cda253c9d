import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { asciiBytes, concatBytes } from "./bytes.ts";
import { KEY_BYTES } from "./primitives.ts";

export const OFFER_SECRET_BYTES = 16;

const FORMAT = 1;
const PACKED_ADDRESS = 0;
const MAX_FRAGMENT_LENGTH = 2048;
const IPV4_ORIGIN = /^http:\/\/(\d+)\.(\d+)\.(\d+)\.(\d+):(\d+)$/;
const ORIGIN = /^https?:\/\/([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i;

const NOT_AN_OFFER = 'That is not a whole pairing link. Run "compa pair" on the computer and scan the code it shows.';
const NEWER_OFFER = "That pairing link is from a newer Code Compa. Update this app, then scan it again.";

export interface Offer {
  /** The bridge's public key, in base64url. */
  bridgeKey: string;
  secret: Uint8Array;
  /** Origins such as "http://192.168.1.20:8765", best first. At least one, each under 256 characters. */
  addresses: string[];
}

function encodeAddress(origin: string): Uint8Array {
  const numbers = IPV4_ORIGIN.exec(origin)?.slice(1).map(Number);
  const port = numbers?.pop();
  if (numbers && port !== undefined) return Uint8Array.of(PACKED_ADDRESS, ...numbers, port >> 8, port & 0xff);
  return Uint8Array.of(origin.length, ...asciiBytes(origin));
}

/** The offer rides in the fragment, which a browser keeps to itself. Every byte there makes the QR code denser. */
export function formatOffer({ bridgeKey, secret, addresses }: Offer): string {
  const bytes = concatBytes([
    Uint8Array.of(FORMAT),
    base64Decode(bridgeKey),
    secret,
    Uint8Array.of(addresses.length),
    ...addresses.map(encodeAddress),
  ]);
  return `${addresses[0]}/#${base64Encode(bytes, "url")}`;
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
  if (format !== FORMAT) throw new Error(format > FORMAT && format < 16 ? NEWER_OFFER : NOT_AN_OFFER);
  const secret = take(OFFER_SECRET_BYTES);
  const addresses = Array.from({ length: takeByte() }, takeAddress);
  if (rest.length > 0 || addresses.length === 0 || !addresses.every((address) => ORIGIN.test(address))) {
    throw new Error(NOT_AN_OFFER);
  }
  return { bridgeKey, secret, addresses };
}
