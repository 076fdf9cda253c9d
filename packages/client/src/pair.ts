import { base64Encode } from "@bufbuild/protobuf/wire";
import type { Refusal, Welcome } from "@compa/proto/tunnel";
import { type DeviceEnd, type Introduction, KEY_BYTES, type Offer } from "@compa/tunnel";
import { Dial, type Route, routeTo } from "./dial.ts";
import { linkError } from "./errors.ts";
import type { Runtime } from "./runtime.ts";

const WELCOME_WITHIN_MS = 5000;
/** The bridge keeps less; this only holds the greeting under its limit. */
const MAX_NAME_LENGTH = 200;

/** Plain JSON. It holds the device's secret key, so it belongs in the platform's secure store. */
export interface Pairing {
  bridgeKey: string;
  /** The computer's name. */
  computer: string;
  secretKey: string;
  addresses: string[];
}

type Visit =
  | { kind: "welcomed"; welcome: Welcome; address: string }
  | { kind: "refused"; refusal: Refusal | undefined }
  /** The handshake worked, and then the link was lost. */
  | { kind: "cut-off" };

/** Links, proves our keys with a first frame, waits for the welcome and leaves. */
function visit(route: Route, introduction?: Introduction): Promise<Visit> {
  return new Promise((resolve) => {
    let linked: { end: DeviceEnd; address: string; timer: ReturnType<typeof setTimeout> } | undefined;
    new Dial(
      route,
      {
        linked(end, address) {
          linked = { end, address, timer: setTimeout(() => end.link.close(), WELCOME_WITHIN_MS) };
          end.link.ping();
        },
        failed: (refused) => resolve({ kind: "refused", refusal: refused?.refusal }),
        heard() {},
        welcome(welcome) {
          if (!linked) return;
          resolve({ kind: "welcomed", welcome, address: linked.address });
          linked.end.link.close();
        },
        ended(refusal) {
          clearTimeout(linked?.timer);
          resolve(refusal ? { kind: "refused", refusal } : { kind: "cut-off" });
        },
      },
      introduction,
    );
  });
}

/** Uses up the offer. Rejects with an error that names the next step. */
export async function pair(offer: Offer, deviceName: string, runtime: Runtime): Promise<Pairing> {
  const secretKey = runtime.randomBytes(KEY_BYTES);
  const route = routeTo(offer, secretKey, runtime);
  const first = await visit(route, {
    secret: offer.secret,
    deviceName: Array.from(deviceName).slice(0, MAX_NAME_LENGTH).join(""),
    pageOrigin: runtime.pageOrigin,
  });
  if (first.kind === "refused") throw linkError(first.refusal);
  // If only the welcome was lost, the offer is spent and the bridge knows our key.
  const last = first.kind === "cut-off" ? await visit(route) : first;
  if (last.kind !== "welcomed") throw linkError();
  return {
    bridgeKey: offer.bridgeKey,
    computer: last.welcome.computer,
    secretKey: base64Encode(secretKey, "url"),
    addresses: [...new Set([last.address, ...offer.addresses])],
  };
}
