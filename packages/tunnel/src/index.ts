export { BridgeEnd, type Served } from "./bridge-end.ts";
export { concatBytes } from "./bytes.ts";
export { type CallEvents, DeviceEnd, type DeviceEndEvents } from "./device-end.ts";
export { MAX_RECORD_BYTES } from "./frame.ts";
export {
  type Admission,
  greet,
  type Introduction,
  type Knock,
  offerIdOf,
  type Peer,
  readGreeting,
  refuseInTheClear,
} from "./handshake.ts";
export { Lane } from "./lanes.ts";
export type { Link } from "./link.ts";
export type { Session } from "./noise.ts";
export { formatOffer, OFFER_SECRET_BYTES, type Offer, parseOffer } from "./offer.ts";
export { KEY_BYTES, type Primitives } from "./primitives.ts";
export { relayAddress } from "./relay-address.ts";
