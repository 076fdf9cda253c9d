import type { Offer } from "@compa/client";
import type { StoreApi } from "zustand";
import type { Scheme } from "../host.ts";

export interface Preferences {
  sound: boolean;
  theme: Scheme | "system";
  homeScreenHint: boolean;
  desktopNotifications: boolean;
  /** The workbench's, by name. */
  paneSizes: Partial<Record<string, number>>;
}

type PairingStep =
  { kind: "idle" } | { kind: "confirming"; offer: Offer } | { kind: "pairing" } | { kind: "failed"; message: string };

/** The state that belongs to no one computer. */
export interface HubState {
  step: PairingStep;
  /** Kept here so that it outlasts a failed attempt. */
  pastedOffer: string;
  storageBlocked: boolean;
  /** Kept here so that it is still there after a look at a hit. */
  query: string;
  notice?: { text: string };
  preferences: Preferences;
  /** `off`: there is no app lock. While it is `locked`, nothing is shown, spoken or answered. */
  lock: "off" | "open" | "locked";
}

export type HubStore = StoreApi<HubState>;
