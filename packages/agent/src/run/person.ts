// What a run needs of whoever supervises it.
import type { SessionUpdate, ToolCall } from "@agentclientprotocol/sdk";

/** Only `allowed` lets anything happen. A cancel, an error and an option that was not offered are `unanswered`. */
export type Consent = { kind: "allowed" } | { kind: "denied"; note?: string } | { kind: "unanswered" };

export interface Person {
  /** Never fails: a client that has gone ends the session by itself. */
  show(update: SessionUpdate): Promise<void>;
  /** Something that is not part of the conversation, such as a retry. */
  notice(text: string): void;
  consent(call: ToolCall, signal: AbortSignal): Promise<Consent>;
  /** Undefined if they gave none, or their client has no way to. */
  answer(question: string, options: string[], signal: AbortSignal): Promise<string | undefined>;
}
