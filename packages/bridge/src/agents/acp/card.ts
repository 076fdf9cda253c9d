import type { Request } from "@compa/proto/request";
import type { Asking } from "../../sessions/handle.ts";
import type { AskOutput } from "./events.ts";

/** One of an ACP agent's requests, translated both ways. */
export interface Card {
  draft: Asking["draft"];
  /** What the agent is told of the settled request. */
  reply(request: Request): AskOutput;
}
