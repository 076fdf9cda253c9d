import type { OwnerClient } from "@compa/client/node";
import type { CreateOfferResponse } from "@compa/proto/device";
import { type OfferRequest, offerHosts } from "../offers.ts";
import { qrLines } from "./qr.ts";

/** Prints one code, for output that is not a live screen. */
export async function printOffer(client: OwnerClient, request: OfferRequest): Promise<CreateOfferResponse> {
  const offer = await client.devices.createOffer(request);
  const others = offerHosts(offer, request).slice(1);
  console.log(
    qrLines(offer.url, Number.POSITIVE_INFINITY, process.stdout.isTTY && process.env.TERM !== "dumb").join("\n"),
  );
  console.log(`Scan this with your phone's camera, or open the link. It works once, for 2 minutes.\n${offer.url}`);
  if (others.length > 0) console.log(`Other addresses, for "compa pair --host": ${others.join(", ")}`);
  return offer;
}
