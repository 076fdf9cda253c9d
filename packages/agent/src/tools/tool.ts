// What every tool is. A call is first prepared, which changes nothing; it runs only if the gate then lets it.
import type { ToolCall } from "@agentclientprotocol/sdk";
import type { Action } from "@compa/risk";
import type * as z from "zod";

/** A failure that the model can act on. Its message says what to do next. */
export class ToolError extends Error {}

/** How a call shows in a timeline and on a card. It must show all that the call would do. */
export type Showing = Pick<ToolCall, "title" | "kind" | "rawInput" | "content" | "locations">;

export interface Running {
  signal: AbortSignal;
  /** The bounded output so far, which replaces what was shown before. */
  progress(text: string): void;
  /** For a need that shows only while it runs, such as a host that a command dials. False unless it is allowed. */
  permit(showing: Showing): Promise<boolean>;
}

export interface Intent<Output> {
  showing: Showing;
  /** Present if the call only reads. It runs unasked if each of these is rated `low`. */
  reads?: Action[];
  /** A read that may yet have an effect, as loading a page may. Until a plan is approved it always asks. */
  mayAct?: boolean;
  run(running: Running): Promise<Output>;
}

export interface Picture {
  mimeType: "image/jpeg" | "image/png";
  base64: string;
}

/** An output as the model and the person get it. */
export interface Told {
  text: string;
  failed?: boolean;
  picture?: Picture;
}

export interface Tool<Input = unknown, Output = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** What the model is shown in place of `input`, for a tool that another program describes. */
  jsonSchema?: object;
  /** It never changes anything, so it is offered before a plan is approved. */
  readOnly: boolean;
  prepare(input: Input, signal: AbortSignal): Promise<Intent<Output>>;
  tell(output: Output): Told;
}

/** Tools that share something for a session's length, such as a browser. Making one costs nothing until a call. */
export interface Kit {
  tools: Tool[];
  /** Ends every process that it started. */
  close?(): Promise<void>;
}

/** Where a session's tools work. */
export interface Site {
  /** A real path. */
  workspace: string;
  /** The agent's own folder in `COMPA_HOME`. */
  store: string;
  compaHome: string;
  /** The built sweeper.cjs, which ends what this process started if it is killed. */
  sweeper?: string;
  /** For child processes. It holds no key. */
  env: NodeJS.ProcessEnv;
}
