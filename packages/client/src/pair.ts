import { base64Encode } from "@bufbuild/protobuf/wire";
import { Refusal, type Welcome } from "@compa/proto/tunnel";
import { type DeviceEnd, type Introduction, KEY_BYTES, type Offer } from "@compa/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";
import { Dial, type Route, routeTo } from "./dial.ts";
import { linkError, outOfReachError } from "./errors.ts";
import type { Runtime } from "./runtime.ts";
import { isHttps, learn, type Whereabouts } from "./ways.ts";

const WELCOME_WITHIN_MS = 5000;
/** The bridge keeps less; this only holds the greeting under its limit. */
const MAX_NAME_LENGTH = 200;

/** Plain JSON. It holds the device's secret key, so it belongs in the platform's secure store. */
export interface Pairing extends Whereabouts {
  /** The computer's name. */
  computer: string;
  secretKey: string;
}

type Visit =
  | { kind: "welcomed"; welcome: Welcome; direct: string | undefined }
  | { kind: "refused"; refusal: Refusal | undefined; relayDown?: boolean }
  /** The handshake worked, and then the link was lost. */
  | { kind: "cut-off" };

/** Links, proves our keys with a first frame, waits for the welcome and leaves. */
function visit(route: Route, introduction?: Introduction): Promise<Visit> {
  return new Promise((resolve) => {
    let linked: { end: DeviceEnd; direct: string | undefined; timer: ReturnType<typeof setTimeout> } | undefined;
    new Dial(
      route,
      {
        linked(end, { direct }) {
          linked = { end, direct, timer: setTimeout(() => end.link.close(), WELCOME_WITHIN_MS) };
          end.link.ping();
        },
        failed: ({ refused, relayDown }) => resolve({ kind: "refused", refusal: refused?.refusal, relayDown }),
        heard() {},
        welcome(welcome) {
          if (!linked) return;
          resolve({ kind: "welcomed", welcome, direct: linked.direct });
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

const NEEDS_HTTPS =
  'This page can reach a computer only over HTTPS, and that one did not answer there. Open its link in a new tab, or set up HTTPS on it with "compa remote".';

function whyNotPaired(
  { refusal, relayDown }: Extract<Visit, { kind: "refused" }>,
  offer: Offer,
  runtime: Runtime,
): Error {
  const addresses = [...offer.addresses, offer.relay ?? ""];
  const blocked = isHttps(runtime.pageOrigin ?? "") && !addresses.some(isHttps);
  if (blocked && (!refusal || refusal === Refusal.UNREADABLE))
    return new ConnectError(NEEDS_HTTPS, Code.FailedPrecondition);
  if (refusal || !offer.relay) return linkError(refusal);
  return outOfReachError(relayDown ? "relay" : "computer");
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
  if (first.kind === "refused") throw whyNotPaired(first, offer, runtime);
  // If only the welcome was lost, the offer is spent and the bridge knows our key.
  const last = first.kind === "cut-off" ? await visit(route) : first;
  if (last.kind !== "welcomed") throw linkError();
  const { secret: _, ...whereabouts } = offer;
  const pairing = { ...whereabouts, computer: last.welcome.computer, secretKey: base64Encode(secretKey, "url") };
  return learn(pairing, last.welcome.routes, last.direct);
}
