import type { MessageInitShape } from "@bufbuild/protobuf";
import type { AcceptedSchema, HookRequest } from "@compa/proto/ask";
import type { Request } from "@compa/proto/request";
import { Code, ConnectError } from "@connectrpc/connect";
import { BRIEF_HOLD_MS } from "../inbox/desk.ts";
import { askerKey, LONGEST_WAIT_MS } from "../inbox/request.ts";
import type { Command, SessionHandle } from "../sessions/handle.ts";
import type { HookAsking, HookCall, HookReply, Listening } from "./adapter.ts";

const LISTEN_CHECK_MS = 500;

export type Accepted = MessageInitShape<typeof AcceptedSchema>;

interface Parts {
  signal: AbortSignal;
  now(): number;
  isAway(): boolean;
  /** Tells the hook to keep calling. */
  accept(accepted: Accepted): void;
  /** The reply to this hook will carry that request's answer. */
  willDeliver(request: Request): void;
  reportsOn(session: SessionHandle): void;
}

function onWire(reply: HookReply | undefined): Accepted["fallback"] {
  return reply && { output: reply.stdout, errorOutput: reply.stderr, exitCode: reply.exitCode };
}

/** One event of a hook's call, as its adapter sees it. */
export function hookCall(input: HookRequest, event: string, payload: unknown, parts: Parts): HookCall {
  const { signal, now, isAway, accept, reportsOn } = parts;
  let callKey: string | undefined;

  function keyAt(stage = ""): string {
    callKey ??= askerKey(input.key, input.payload);
    return callKey + stage;
  }

  function hasAsked(session: SessionHandle, stage: string): boolean {
    return input.key !== "" && session.hasAsked(keyAt(stage));
  }

  async function ask(session: SessionHandle, asking: HookAsking): Promise<Request | undefined> {
    if (input.cut || input.batch) {
      throw new ConnectError("The payload is larger than 16 MiB. Answer at the computer.", Code.ResourceExhausted);
    }
    const patienceMs = asking.mayHidePrompt ? BRIEF_HOLD_MS : 0;
    const fallback = onWire(asking.fallback);
    const onOpen = ({ id, expiresAt }: Request): void => accept({ requestId: id, expiresAt, patienceMs, fallback });
    const key = keyAt(asking.stage);
    const settled = await session.ask({ ...asking, key, signal, onOpen });
    if (settled && !asking.confirmsDelivery) parts.willDeliver(settled);
    return settled;
  }

  function waitUntil(expiresAt: number, fallback?: HookReply): void {
    accept({ expiresAt, patienceMs: BRIEF_HOLD_MS, fallback: onWire(fallback), provisional: true });
  }

  async function listen(session: SessionHandle, listening: Listening = {}): Promise<Command | undefined> {
    const expiresAt = (input.startedAt || now()) + (listening.waitMs ?? LONGEST_WAIT_MS);
    const isOver = (): boolean =>
      signal.aborted || now() >= expiresAt || (!!listening.whileAway && !isAway()) || !!listening.until?.();
    if (isOver()) return undefined;
    accept({ expiresAt, patienceMs: listening.whileAway ? BRIEF_HOLD_MS : 0 });
    const waiting = new AbortController();
    const timer = setInterval(() => isOver() && waiting.abort(), LISTEN_CHECK_MS).unref();
    signal.addEventListener("abort", () => waiting.abort());
    return session.next(waiting.signal).finally(() => clearInterval(timer));
  }

  const { environment, parentPid } = input;
  const startedAt = input.startedAt || now();
  return { payload, event, environment, parentPid, startedAt, signal, ask, hasAsked, reportsOn, waitUntil, listen };
}
