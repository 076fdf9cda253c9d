import * as z from "zod/mini";
import type { HookCall, HookReply } from "../adapter.ts";
import type { ToolShapes } from "./tools.ts";

/** A field of a payload. Editors leave out, or send null for, what they do not have. */
export const text = z.nullish(z.string());

export interface ToolUse {
  /** Without one, a call's end is matched to its start by the tool and its input. */
  id?: string;
  name: string;
  input: unknown;
  server?: string;
  cwd?: string;
}

export type Happening =
  | { kind: "prompt" | "reply"; text: string }
  /** A tool is about to run, and the editor has not yet applied its own rules or shown its own prompt. */
  | { kind: "gate"; use: ToolUse }
  | { kind: "tool-end"; use: ToolUse; output?: string; failed?: boolean }
  /** The model is about to be called, or has been. */
  | { kind: "step-start" | "step-end" }
  | { kind: "turn-end"; outcome: "done" | "failed" | "interrupted"; words?: string }
  | { kind: "session-end" };

interface EditorEvent {
  session: string;
  workspace: string;
  /** Undefined for an event that we do not know. */
  happening: Happening | undefined;
}

/** How one editor's hooks speak. A reply that is left out is one that the editor does not have. */
export interface Dialect {
  tools: ToolShapes;
  /** Undefined for a payload that is another agent's. */
  read(call: HookCall): EditorEvent | undefined;
  /** Runs the call without the editor's own prompt, unless the user's rules forbid it. */
  allow?: HookReply;
  deny(message: string): HookReply;
  /** Shows the editor's own prompt, even for a call that it would have run without one. */
  ask?(reason: string): HookReply;
  /** Ends the turn from a gate. */
  stopAtGate?(message: string): HookReply;
  /** Ends the turn from the end of a step. */
  stopAfterStep?: HookReply;
  /** At the end of a turn, starts another. */
  followUp?(text: string): HookReply;
}

export function jsonReply(value: object): HookReply {
  return { stdout: JSON.stringify(value) };
}

export function denyByExitCode(message: string): HookReply {
  return { stderr: message, exitCode: 2 };
}
