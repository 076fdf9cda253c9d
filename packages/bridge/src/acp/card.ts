import type { Request } from "@compa/proto/request";
import type { Asking } from "../sessions/handle.ts";

/** With no `result`, the request is left to the editor. */
export interface AskOutput {
  result?: object;
  /** To be sent as the next prompt. */
  note?: string;
}

/** One of an ACP agent's requests, translated both ways. */
export interface Card {
  draft: Asking["draft"];
  /** What the agent is told of the settled request. */
  reply(request: Request): AskOutput;
}
