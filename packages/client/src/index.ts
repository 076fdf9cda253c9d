export { type Offer, parseOffer } from "@compa/tunnel";
export { Connection, type ConnectionView, type GivenAnswer } from "./connection.ts";
export { describeError } from "./errors.ts";
export { emptyInbox, type InboxView, reduceInbox } from "./inbox-view.ts";
export type { LinkState } from "./link-keeper.ts";
export { answeredEffect, describeOutcome } from "./outcome.ts";
export { type Pairing, pair } from "./pair.ts";
export type { Runtime } from "./runtime.ts";
export { type TextRun, visibleRuns, visibleText } from "./visible-text.ts";
