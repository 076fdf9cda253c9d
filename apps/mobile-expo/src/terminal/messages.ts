// All that passes between the app and its emulator. It is JSON, since on a phone the emulator is in a WebView.
import type { TerminalSize } from "@compa/client/terminal";
import type { Scheme } from "../host.ts";

export interface Look {
  scheme: Scheme;
  background: string;
  foreground: string;
  cursor: string;
  font: string;
  screenReader: boolean;
}

export type Command =
  | { kind: "output"; text: string; size?: TerminalSize }
  | { kind: "look"; look: Look }
  /** An arrow is given in its usual form, and sent in the one that the program has asked for. */
  | { kind: "key"; text: string }
  | { kind: "paste"; text: string };

export type Report =
  /** It has started, or started again, and is blank. */
  | { kind: "ready"; touch: boolean }
  | { kind: "input"; text: string }
  /** What would fit its box. */
  | { kind: "size"; size: TerminalSize }
  | { kind: "drawn"; length: number };

export interface Emulator {
  take(command: Command): void;
}

export interface EmulatorProps {
  /** Must stay the same function. */
  onReport(report: Report, emulator: Emulator): void;
}
