import type { AttendResponse } from "@compa/proto/push";
import { createStore } from "zustand";
import type { Push } from "./push.ts";

/** How things stand with one computer. `ntfyHost` is missing until it has replied. */
export interface Standing extends Partial<Pick<AttendResponse, "subscription" | "ntfyHost">> {
  busy?: boolean;
  /** What came of the last thing that the person did here. */
  outcome?: { text: string; failed: boolean };
}

/** `push` is set once its code has loaded. `standings` are by computer. */
export const pushStore = createStore<{ push?: Push; standings: Record<string, Standing> }>(() => ({ standings: {} }));
