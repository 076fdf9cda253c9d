import type { HookRequest } from "@compa/proto/ask";
import type { Request } from "@compa/proto/request";
import type { Asker } from "../inbox/holds.ts";
import type { Draft } from "../inbox/request.ts";

/** A hook's call, with its JSON parsed and its nesting checked. */
export type HookEvent = Pick<HookRequest, "environment" | "startedAt"> & { payload: unknown };

/** A hook that waits for a person. */
export interface Asking extends Pick<Asker, "look" | "explainExit"> {
  kind: "asking";
  /** The agent may show its own prompt only after the hook has ended. */
  mayHidePrompt: boolean;
  /** Called once, when the request first opens, and not when its hook calls again after a restart. */
  draft(): Omit<Draft, "agent">;
  /** What the hook prints for a settled request. Empty means no opinion. */
  output(request: Request): string;
}

/** A hook that only tells of something that happened in a session. */
export interface Report {
  kind: "report";
  session: string;
}

/** Translates one agent's hooks. It throws a ConnectError for a payload that it cannot read. */
export interface Adapter {
  handle(event: HookEvent): Asking | Report;
}
