// Connect's clients on the hook's small client. connect-node would load HTTP/2, TLS, zlib and all of `fetch`, which
// doubles the time of a command.
import { Readable } from "node:stream";
import { create, type DescMethod, fromBinary, toBinary } from "@bufbuild/protobuf";
import { codeOf } from "@compa/local/errors";
import type { Home } from "@compa/local/home";
import { type Destination, exchange, follow, Refusal } from "@compa/local/socket/call";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { codeFromString } from "@connectrpc/connect/protocol-connect";
import { isNoBridge, NO_BRIDGE } from "./failures.ts";

/** The most that a timer takes. Some calls wait for a person. */
const NO_LIMIT_MS = 2 ** 31 - 1;

/** The bridge sends none, and making a `Headers` loads `fetch`. */
const NO_METADATA = {
  get header(): Headers {
    return new Headers();
  },
  get trailer(): Headers {
    return new Headers();
  },
};

function asConnectError(error: unknown, signal: AbortSignal | undefined): ConnectError {
  if (signal?.aborted) return ConnectError.from(signal.reason, Code.Canceled);
  if (error instanceof Refusal) return new ConnectError(error.message, codeFromString(error.kind));
  if (isNoBridge(error)) return new ConnectError(NO_BRIDGE, Code.Unavailable, undefined, undefined, error);
  return ConnectError.from(error, codeOf(error) ? Code.Internal : Code.Unavailable);
}

/** The token and the address are read for each call, so one client serves before, between and after bridges. */
export function localTransport(home: Home): Transport {
  const to = ({ parent, name }: DescMethod, signal?: AbortSignal, timeoutMs = NO_LIMIT_MS): Destination => ({
    home,
    tokenFile: home.ownerToken,
    method: `${parent.name}/${name}`,
    signal,
    timeoutMs,
  });
  return {
    async unary(method, signal, timeoutMs, _header, input) {
      const request = toBinary(method.input, create(method.input, input));
      const reply = await exchange(to(method, signal, timeoutMs), "proto", request).catch((error) => {
        throw asConnectError(error, signal);
      });
      const response = { stream: false, service: method.parent, method } as const;
      return Object.assign(Object.create(NO_METADATA), response, { message: fromBinary(method.output, reply) });
    },
    async stream(method, signal, timeoutMs, _header, inputs) {
      const { value: input } = await inputs[Symbol.asyncIterator]().next();
      const request = toBinary(method.input, create(method.input, input));
      // A failure is queued too, so that it comes after the messages before it.
      const queue = new Readable({ objectMode: true, read() {} });
      follow(to(method, signal, timeoutMs), "proto", request, (bytes) => queue.push(bytes)).then(
        () => queue.push(null),
        (error) => queue.push(error),
      );
      async function* messages(): AsyncGenerator<unknown> {
        for await (const next of queue) {
          if (!(next instanceof Uint8Array) || signal?.aborted) throw asConnectError(next, signal);
          yield fromBinary(method.output, next);
        }
      }
      const response = { stream: true, service: method.parent, method } as const;
      return Object.assign(Object.create(NO_METADATA), response, { message: messages() });
    },
  };
}
