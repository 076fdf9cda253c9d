import { createHash, hash } from "node:crypto";
import { create, toBinary } from "@bufbuild/protobuf";
import { MAX_COMMAND_BYTES, MAX_MESSAGE_BYTES } from "@compa/local/limits";
import {
  type Action,
  type Answer,
  type Request,
  RequestSchema,
  State,
  type Status,
  StatusSchema,
} from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";

// The life of a request, as pure functions: pending, then answered, withdrawn or expired, once.

export const LONGEST_WAIT_MS = 24 * 60 * 60 * 1000;
/** Leaves room in a message for the answer that will travel with the request. */
const MAX_REQUEST_BYTES = MAX_MESSAGE_BYTES - 2 * MAX_COMMAND_BYTES;

/** What an asker supplies; the inbox adds the rest. */
export type Draft = Pick<Request, "agent" | "agentLabel" | "session" | "workspace" | "title" | "options"> &
  Partial<Pick<Request, "subagent" | "reason" | "demo" | "risk" | "heldBecause">> & {
    action: Action;
    waitMs: number;
  };

/** How a request ends with no answer. */
export interface Closing {
  state: State.WITHDRAWN | State.EXPIRED;
  reason: string;
}

export const NOBODY_ANSWERED: Closing = { state: State.EXPIRED, reason: "Nobody answered in time." };
export const SENT_TO_DESK: Closing = { state: State.WITHDRAWN, reason: "Moved to the prompt on the computer." };
export const ANSWERED_AT_DESK: Closing = { state: State.WITHDRAWN, reason: "Answered at the computer." };
export const AGENT_GONE: Closing = { state: State.WITHDRAWN, reason: "The agent is no longer running." };

/** The same for a call that is repeated. The content is part of it, so no answer can reach a call for something else. */
export function askerKey(key: string, content: string | Uint8Array): string {
  if (!key) throw new ConnectError("The call has no key. Send a new random one with each.", Code.InvalidArgument);
  return createHash("sha256").update(JSON.stringify(key)).update(content).digest("base64");
}

export function requestId(session: string, key: string): string {
  return hash("sha256", `${session}\0${key}`).slice(0, 16);
}

export function checkCommandLength({ kind }: Action): void {
  if (kind.case === "shell" && Buffer.byteLength(kind.value.command) > MAX_COMMAND_BYTES) {
    throw new ConnectError("The command is longer than 1 MiB. Answer it at the computer.", Code.ResourceExhausted);
  }
}

export function openRequest(id: string, { waitMs, ...draft }: Draft, now: number): Request {
  const request = create(RequestSchema, { ...draft, id, createdAt: now, expiresAt: now + waitMs });
  const shown = toBinary(RequestSchema, request);
  if (shown.length > MAX_REQUEST_BYTES) {
    throw new ConnectError("The request is larger than 14 MiB. Answer it at the computer.", Code.ResourceExhausted);
  }
  request.digest = hash("sha256", shown, "base64url");
  request.status = create(StatusSchema, { state: State.PENDING });
  return request;
}

export function closedStatus({ state, reason }: Closing, now: number): Status {
  return create(StatusSchema, { state, reason, settledAt: now });
}

export function answeredStatus(answer: Answer, now: number): Status {
  return create(StatusSchema, { state: State.ANSWERED, answer, settledAt: now });
}

export type Outcome =
  { kind: "already-settled"; won: boolean } | { kind: "stale" } | { kind: "settled"; won: boolean; status: Status };

/** `answer` is undefined for "Answer at the desk", which settles the request and decides nothing. */
export function answerRequest(request: Request, answer: Answer | undefined, digest: string, now: number): Outcome {
  if (request.status?.state !== State.PENDING) {
    const first = request.status?.answer;
    const isRetry = !!answer?.key && first?.key === answer.key && first.optionId === answer.optionId;
    return { kind: "already-settled", won: isRetry };
  }
  if (now >= request.expiresAt) return { kind: "settled", won: false, status: closedStatus(NOBODY_ANSWERED, now) };
  if (digest !== request.digest) return { kind: "stale" };
  if (!answer) return { kind: "settled", won: true, status: closedStatus(SENT_TO_DESK, now) };
  return { kind: "settled", won: true, status: answeredStatus(answer, now) };
}
