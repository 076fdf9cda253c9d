import { existsSync } from "node:fs";
import { connect } from "node:net";
import { type Home, readToken } from "../home.ts";
import { socketAddress } from "./address.ts";

// A Connect client on node:net alone, for code that starts once per tool call. The library's client would triple the
// run time of a hook, and even node:http adds a fifth. HTTP/1.0 makes the bridge send a plain body and then close.

const RETRY_MS = 200;
/** Lets the bridge close an expired request and reply itself. */
const LAST_WORD_MS = 1000;
const ENVELOPE_BYTES = 5;
const END_OF_STREAM = 2;
const END_OF_HEAD = "\r\n\r\n";
const ENDED_EARLY = "The bridge ended the call early.";

/** The bridge understood the call and said no, so trying again would not help. */
export class Refusal extends Error {
  /** Connect's name for the kind of error, as in "not_found". */
  kind = "unknown";
}

function refusalFrom({ code, message }: { code: string; message?: string }): Refusal {
  return Object.assign(new Refusal(message), { kind: code });
}

/** What a hook prints, and how it exits. */
export interface HookOutput {
  output?: string;
  errorOutput?: string;
  exitCode?: number;
}

/** `codecompa.v1.Accepted` as JSON. */
export interface Accepted {
  requestId: string;
  expiresAt: number;
  patienceMs?: number;
  fallback?: HookOutput;
  provisional?: boolean;
}

export interface Call {
  home: Home;
  tokenFile: string;
  /** As in "AskService/Hook". */
  method: string;
  input: object;
  /** How long the bridge may stay silent before its first message. */
  timeoutMs: number;
  /** Ends the call, which withdraws its request. */
  signal?: AbortSignal;
}

export type Destination = Omit<Call, "input">;

/** Sends `body`, gives the response's body to `take` as it arrives, and resolves at its end. `take` may throw. */
function post(call: Destination, type: string, body: Uint8Array, take: (chunk: Buffer) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    call.signal?.throwIfAborted();
    const head = [
      `POST /codecompa.v1.${call.method} HTTP/1.0`,
      `Authorization: Bearer ${readToken(call.tokenFile)}`,
      `Content-Type: ${type}`,
      `Content-Length: ${body.length}${END_OF_HEAD}`,
    ];
    const socket = connect(socketAddress(call.home));
    const fail = (error: unknown): void => {
      reject(error);
      socket.destroy();
    };
    const abort = (): void => fail(call.signal?.reason);
    const timer = setTimeout(() => fail(new Error("The bridge does not answer.")), call.timeoutMs);
    call.signal?.addEventListener("abort", abort);
    let start = Buffer.alloc(0);
    let inBody = false;
    /** Of the head and the body together. A stream's head names no length. */
    let promisedBytes = 0;
    socket.on("data", (chunk: Buffer) => {
      clearTimeout(timer);
      try {
        if (inBody) return take(chunk);
        start = Buffer.concat([start, chunk]);
        const end = start.indexOf(END_OF_HEAD);
        inBody = end >= 0 && start.indexOf("HTTP/1.1 200 ") === 0;
        if (!inBody) return;
        const [, length = 0] = /^content-length: (\d+)/im.exec(start.toString("latin1", 0, end)) ?? [];
        promisedBytes = end + END_OF_HEAD.length + Number(length);
        take(start.subarray(end + END_OF_HEAD.length));
      } catch (error) {
        fail(error);
      }
    });
    socket.on("error", reject).on("close", () => {
      clearTimeout(timer);
      call.signal?.removeEventListener("abort", abort);
      if (inBody) return socket.bytesRead < promisedBytes ? reject(new Error(ENDED_EARLY)) : resolve();
      const [, code = "unknown"] = /"code":"(\w+)"/.exec(start.toString()) ?? [];
      const [, message] = /"message":("(?:[^"\\]|\\.)*")/.exec(start.toString()) ?? [];
      reject(message ? refusalFrom({ code, message: JSON.parse(message) }) : new Error(ENDED_EARLY));
    });
    socket.write(Buffer.concat([Buffer.from(head.join("\r\n")), body]));
  });
}

/** A unary call, with its messages in either of Connect's forms. */
export async function exchange(call: Destination, form: "json" | "proto", message: Uint8Array): Promise<Buffer> {
  const chunks: Buffer[] = [];
  await post(call, `application/${form}`, message, (chunk) => chunks.push(chunk));
  return Buffer.concat(chunks);
}

export async function callOnce<Output>(call: Call): Promise<Output> {
  return JSON.parse((await exchange(call, "json", Buffer.from(JSON.stringify(call.input)))).toString());
}

/** A server stream. It resolves only if the bridge says that the stream is complete. */
export async function follow(
  call: Destination,
  form: "json" | "proto",
  message: Uint8Array,
  take: (message: Buffer) => void,
): Promise<void> {
  const body = Buffer.concat([Buffer.alloc(ENVELOPE_BYTES), message]);
  body.writeUInt32BE(message.length, 1);
  let held: Buffer[] = [];
  let missing = ENVELOPE_BYTES;
  let isComplete = false;
  await post(call, `application/connect+${form}`, body, (chunk) => {
    held.push(chunk);
    missing -= chunk.length;
    if (missing > 0) return;
    for (let rest = Buffer.concat(held); ; ) {
      const end = ENVELOPE_BYTES + (rest.length < ENVELOPE_BYTES ? 0 : rest.readUInt32BE(1));
      [held, missing] = [[rest], end - rest.length];
      if (missing > 0) return;
      const content = rest.subarray(ENVELOPE_BYTES, end);
      isComplete = rest[0] === END_OF_STREAM;
      if (!isComplete) take(content);
      const error = isComplete && JSON.parse(content.toString()).error;
      if (error) throw refusalFrom(error);
      rest = rest.subarray(end);
    }
  });
  if (!isComplete) throw new Error(ENDED_EARLY);
}

function stream<Output>(call: Call, take: (message: Output) => void): Promise<void> {
  return follow(call, "json", Buffer.from(JSON.stringify(call.input)), (bytes) => take(JSON.parse(bytes.toString())));
}

/** Resolves with the call's last message as soon as that has come. */
function lastMessage<Last extends object>(call: Call, onAccepted: (accepted: Accepted) => void): Promise<Last> {
  return new Promise((resolve, reject) => {
    stream<Last | { accepted: Accepted }>(call, (message) =>
      "accepted" in message ? onAccepted(message.accepted) : resolve(message),
    ).then(() => reject(new Error("The bridge ended the call with no answer.")), reject);
  });
}

/**
 * Makes a call of `AskService` and returns its last message. Until the bridge accepts the request, any failure is
 * thrown. After that the call is repeated across restarts, and the result is undefined if time runs out first.
 * `onAccepted` hears of the first acceptance that is not provisional, and `onEach` of all.
 */
export async function callUntilAnswered<Last extends object>(
  call: Call,
  onAccepted?: (accepted: Accepted) => void,
  onEach?: (accepted: Accepted) => void,
): Promise<Last | undefined> {
  const progress: { accepted?: Accepted; lostAt?: number; told?: boolean } = {};
  const accept = (accepted: Accepted): void => {
    onEach?.(accepted);
    if (!progress.told && !accepted.provisional) onAccepted?.(accepted);
    progress.told ||= !accepted.provisional;
    progress.accepted = accepted;
    progress.lostAt = undefined;
  };
  for (;;) {
    try {
      return await lastMessage<Last>(call, accept);
    } catch (error) {
      if (!progress.accepted || error instanceof Refusal || call.signal?.aborted) throw error;
    }
    const { expiresAt, patienceMs = Number.POSITIVE_INFINITY } = progress.accepted;
    progress.lostAt ??= Date.now();
    // With the home deleted, the request is gone too.
    if (Date.now() >= Math.min(expiresAt, progress.lostAt + patienceMs) || !existsSync(call.tokenFile))
      return undefined;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/**
 * Makes a hook's call. Once the bridge has named a fallback, that is the result of every failure and of running out of
 * time: an agent runs the tool after a hook that is silent or late.
 */
export async function callHook(call: Omit<Call, "method" | "tokenFile">): Promise<HookOutput | undefined> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  call.signal?.throwIfAborted();
  call.signal?.addEventListener("abort", end);
  let fallback: HookOutput | undefined;
  let deadline: NodeJS.Timeout | undefined;
  const note = (accepted: Accepted): void => {
    fallback = accepted.fallback ?? fallback;
    clearTimeout(deadline);
    if (fallback || accepted.provisional) deadline = setTimeout(end, accepted.expiresAt - Date.now() + LAST_WORD_MS);
  };
  try {
    const asking = { ...call, method: "AskService/Hook", tokenFile: call.home.askToken, signal: ending.signal };
    return (await callUntilAnswered<HookOutput>(asking, undefined, note)) ?? fallback;
  } catch (error) {
    if (fallback) return fallback;
    throw error;
  } finally {
    clearTimeout(deadline);
    call.signal?.removeEventListener("abort", end);
  }
}

/** Names one run of an asker. It need not be secret, and loading node:crypto would slow every hook. */
export function newAskKey(): string {
  return [process.pid, Date.now(), Math.random(), Math.random()].join("-");
}
