import { existsSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { type Home, readToken } from "./home.ts";
import { socketAddress } from "./socket.ts";

// A Connect client on node:http alone. The library's client would more than double the run time of every hook.

const RETRY_MS = 200;
const ENVELOPE_BYTES = 5;
const END_OF_STREAM = 2;

/** The bridge understood the call and said no, so trying again would not help. */
export class Refusal extends Error {}

/** `codecompa.v1.Accepted` as JSON. */
export interface Accepted {
  requestId: string;
  expiresAt: number;
  patienceMs?: number;
}

interface Call {
  home: Home;
  tokenFile: string;
  /** As in "AskService/Hook". */
  method: string;
  input: object;
  /** How long the bridge may stay silent before its first message. */
  timeoutMs: number;
}

function post({ home, tokenFile, method, timeoutMs }: Call, type: string, body: Buffer): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${readToken(tokenFile)}`, "content-type": type };
    const path = `/codecompa.v1.${method}`;
    const call = request({ socketPath: socketAddress(home), method: "POST", path, headers, agent: false }, resolve);
    call.setTimeout(timeoutMs, () => call.destroy(new Error("The bridge does not answer.")));
    call.on("error", reject).end(body);
  });
}

export async function callOnce<Output>(call: Call): Promise<Output> {
  const response = await post(call, "application/json", Buffer.from(JSON.stringify(call.input)));
  const output = JSON.parse(Buffer.concat(await response.toArray()).toString());
  if (response.statusCode !== 200) throw new Refusal(output.message);
  return output;
}

async function* stream<Output>(call: Call): AsyncGenerator<Output> {
  const json = JSON.stringify(call.input);
  const body = Buffer.alloc(ENVELOPE_BYTES + Buffer.byteLength(json));
  body.writeUInt32BE(body.write(json, ENVELOPE_BYTES), 1);
  const response = await post(call, "application/connect+json", body);
  let rest = Buffer.alloc(0);
  for await (const chunk of response) {
    response.setTimeout(0);
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= ENVELOPE_BYTES && rest.length >= ENVELOPE_BYTES + rest.readUInt32BE(1)) {
      const end = ENVELOPE_BYTES + rest.readUInt32BE(1);
      const message = JSON.parse(rest.toString("utf8", ENVELOPE_BYTES, end));
      if (rest[0] !== END_OF_STREAM) yield message;
      else if (message.error) throw new Refusal(message.error.message);
      rest = rest.subarray(end);
    }
  }
}

/**
 * Makes a call of `AskService` and returns its last message. Until the bridge accepts the request, any failure is
 * thrown. After that the call is repeated across restarts, and the result is undefined if time runs out first.
 */
export async function callUntilAnswered<Last extends object>(
  call: Call,
  onAccepted?: (accepted: Accepted) => void,
): Promise<Last | undefined> {
  let accepted: Accepted | undefined;
  let lostAt: number | undefined;
  for (;;) {
    try {
      for await (const message of stream<Last | { accepted: Accepted }>(call)) {
        if (!("accepted" in message)) return message;
        if (!accepted) onAccepted?.(message.accepted);
        accepted = message.accepted;
        lostAt = undefined;
      }
      throw new Error("The bridge ended the call with no answer.");
    } catch (error) {
      if (!accepted || error instanceof Refusal) throw error;
    }
    lostAt ??= Date.now();
    const giveUpAt = Math.min(accepted.expiresAt, lostAt + (accepted.patienceMs ?? Number.POSITIVE_INFINITY));
    // With the home deleted, the request is gone too.
    if (Date.now() >= giveUpAt || !existsSync(call.tokenFile)) return undefined;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Names one run of an asker. It need not be secret, and loading node:crypto would slow every hook. */
export function newAskKey(): string {
  return [process.pid, Date.now(), Math.random(), Math.random()].join("-");
}
