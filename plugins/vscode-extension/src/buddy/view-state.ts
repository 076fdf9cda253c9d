import type { Mood } from "./mood.ts";

/** What a button in the view asks for. */
export type Remedy = "key" | "settings" | "retry" | "trust";

export type FromView = Remedy | "ready";

export interface Speech {
  /** Differs for each message, so that the view starts its animation afresh. */
  id: number;
  mood: Mood;
  text: string;
  /** No longer the news: it stays readable, and does not move again. */
  isOld: boolean;
}

export interface Notice {
  text: string;
  remedy: Remedy;
}

/** All that the webview is told. It never holds the key or any code. */
export interface ViewState {
  isOn: boolean;
  isThinking: boolean;
  speech: Speech | undefined;
  notice: Notice | undefined;
  /** Why the last pause in typing sent nothing. */
  aside: string;
  requests: number;
  tokens: number;
  dailyCap: number;
}
