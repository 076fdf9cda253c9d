import { type ConnectionView, emptyView, type Pairing } from "@compa/client";
import type { Request } from "@compa/proto/request";
import type { StoreApi } from "zustand";
import type { Message } from "./message.ts";

export interface ReplyDraft {
  choices: string[];
  text: string;
}

/** What was typed and ticked on one card. Replies are keyed by the question's position. */
export interface Draft {
  note: string;
  replies: Record<number, ReplyDraft>;
}

/** A follow-up that the bridge has not taken yet. */
export interface Unsent extends Message {
  key: string;
  /** The computer that it is for. */
  bridgeKey: string;
  session: string;
  /** Why the bridge refused it. It is then sent no more. */
  refusal?: string;
}

/** The state of one computer. */
export interface AppState {
  pairing: Pairing;
  view: ConnectionView;
  /** The inbox as drawn: the pending requests, and those just settled, each still in its place. */
  cards: Request[];
  /** Counts the times that a card of any computer left, which moves the others. */
  shifts: number;
  drafts: Record<string, Draft>;
  /** The requests for which an answer from here is on its way, or has won. */
  answering: ReadonlySet<string>;
  /** The sessions with an announcement that has not been looked at, newest first. */
  announced: string[];
  /** The sessions just interrupted or stopped from here, until the bridge says so itself. */
  stopping: string[];
  /** What is typed in each session's composer. */
  messages: Record<string, Message>;
  outbox: Unsent[];
  /** The key of the message that is on its way now. */
  sending?: string;
}

export type Store = StoreApi<AppState>;

export const emptyDraft: Draft = { note: "", replies: {} };

/** The part of the state that belongs to one link, before that link is up. */
export const unlinked: Pick<AppState, "view" | "cards" | "answering" | "announced" | "stopping"> = {
  view: emptyView,
  cards: [],
  answering: new Set(),
  announced: [],
  stopping: [],
};
