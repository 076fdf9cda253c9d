import { type ConnectionView, emptyInbox, type Offer, type Pairing } from "@compa/client";
import type { Request } from "@compa/proto/request";
import type { StoreApi } from "zustand";
import type { Scheme } from "../host.ts";

export interface Preferences {
  sound: boolean;
  theme: Scheme | "system";
}

type PairingStep =
  { kind: "idle" } | { kind: "confirming"; offer: Offer } | { kind: "pairing" } | { kind: "failed"; message: string };

export interface ReplyDraft {
  choices: string[];
  text: string;
}

/** What was typed and ticked on one card. Replies are keyed by the question's position. */
export interface Draft {
  note: string;
  replies: Record<number, ReplyDraft>;
}

export interface AppState {
  pairing?: Pairing;
  step: PairingStep;
  /** Kept here so that it outlasts a failed attempt. */
  pastedOffer: string;
  storageBlocked: boolean;
  view: ConnectionView;
  /** The inbox as drawn: the pending requests, and those just settled, each still in its place. */
  cards: Request[];
  /** Counts the times that a card left, which moves the others. */
  shifts: number;
  drafts: Record<string, Draft>;
  /** The requests for which an answer from here is on its way, or has won. */
  answering: ReadonlySet<string>;
  notice?: { text: string };
  preferences: Preferences;
}

export type Store = StoreApi<AppState>;

export const emptyDraft: Draft = { note: "", replies: {} };

/** The part of the state that belongs to one link, before that link is up. */
export const unlinked: Pick<AppState, "view" | "cards" | "answering"> = {
  view: { link: { kind: "connecting" }, inbox: emptyInbox },
  cards: [],
  answering: new Set(),
};
