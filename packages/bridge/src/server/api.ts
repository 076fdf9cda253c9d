import {
  create,
  type DescMessage,
  type DescMethod,
  type DescService,
  fromBinary,
  fromJsonString,
  type Message,
  type MessageInitShape,
  type MessageShape,
  toBinary,
  toJsonString,
} from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Log } from "../log.ts";
import { authorize, type Caller } from "./access.ts";

export interface CallContext {
  caller: Caller;
  /** Aborts when the caller goes away before the call has ended. */
  readonly signal: AbortSignal;
}

type Handler<M extends DescMethod> = (
  input: MessageShape<M["input"]>,
  context: CallContext,
) => M["methodKind"] extends "unary"
  ? MessageInitShape<M["output"]> | Promise<MessageInitShape<M["output"]>>
  : AsyncIterable<MessageInitShape<M["output"]>>;

export type Handlers<S extends DescService> = { [Name in keyof S["method"]]: Handler<S["method"][Name]> };

export type Encoding = "proto" | "json";

/** A method that its caller has been found to be allowed. Both kinds fail only with a ConnectError. */
export type Procedure =
  | { kind: "unary"; call(input: Uint8Array, context: CallContext): Promise<Uint8Array> }
  | { kind: "stream"; call(input: Uint8Array, context: CallContext): AsyncIterable<Uint8Array> };

type Output = MessageInitShape<DescMessage>;
interface Route {
  method: DescMethod;
  handler(input: Message, context: CallContext): Output | Promise<Output> | AsyncIterable<Output>;
}

const utf8 = new TextDecoder();

function decode(schema: DescMessage, bytes: Uint8Array, encoding: Encoding): Message {
  try {
    if (encoding === "proto") return fromBinary(schema, bytes);
    return fromJsonString(schema, utf8.decode(bytes), { ignoreUnknownFields: true });
  } catch (error) {
    throw ConnectError.from(error, Code.InvalidArgument);
  }
}

function encode(schema: DescMessage, output: Output, encoding: Encoding): Uint8Array {
  const message = create(schema, output);
  return encoding === "proto" ? toBinary(schema, message) : Buffer.from(toJsonString(schema, message));
}

/** Every RPC of the bridge, whichever way it arrives: the local socket, TCP or the inside of a tunnel. */
export class Api {
  readonly #routes = new Map<string, Route>();
  readonly #loaders = new Map<string, () => Promise<void>>();
  readonly #log: Log;

  constructor(log: Log) {
    this.#log = log;
  }

  add<S extends DescService>(service: S, handlers: Handlers<S>): void;
  add(service: DescService, handlers: Record<string, Route["handler"]>): void {
    for (const method of service.methods) {
      const handler = handlers[method.localName];
      if (handler) this.#routes.set(`/${service.typeName}/${method.name}`, { method, handler });
    }
  }

  /** For a service that a start should not pay for. `load` runs at its first call, and must `add` it. */
  addLazily(serviceName: string, load: () => Promise<void>): void {
    let loading: Promise<void> | undefined;
    this.#loaders.set(`codecompa.v1.${serviceName}`, () => (loading ??= load()));
  }

  /** `path` is as in Connect: "/codecompa.v1.InboxService/Answer". Fails if it is unknown or not for this caller. */
  resolve(path: string, caller: Caller, encoding: Encoding): Procedure | Promise<Procedure> {
    const load = this.#routes.has(path) ? undefined : this.#loaders.get(path.split("/")[1] ?? "");
    if (!load) return this.#procedure(path, caller, encoding);
    return load().then(
      () => this.#procedure(path, caller, encoding),
      (error) => Promise.reject(this.#coded(error, path)),
    );
  }

  #procedure(path: string, caller: Caller, encoding: Encoding): Procedure {
    const route = this.#routes.get(path);
    if (!route) throw new ConnectError("This bridge has no such call. Update Code Compa.", Code.Unimplemented);
    const { method, handler } = route;
    authorize(method, caller);
    const start = (input: Uint8Array, context: CallContext) => handler(decode(method.input, input, encoding), context);
    const coded = (error: unknown): ConnectError => this.#coded(error, path);

    if (method.methodKind === "unary") {
      return {
        kind: "unary",
        async call(input, context) {
          try {
            return encode(method.output, (await start(input, context)) as Output, encoding);
          } catch (error) {
            throw coded(error);
          }
        },
      };
    }
    return {
      kind: "stream",
      async *call(input, context) {
        try {
          for await (const output of start(input, context) as AsyncIterable<Output>) {
            yield encode(method.output, output, encoding);
          }
        } catch (error) {
          throw coded(error);
        }
      },
    };
  }

  /** An unexpected error's text may name files, so it goes to the log and not to the caller. */
  #coded(error: unknown, path: string): ConnectError {
    if (error instanceof ConnectError) return error;
    this.#log.error(`${path} failed`, error);
    return new ConnectError('The bridge hit an error. Run "compa doctor" on the computer.', Code.Internal);
  }
}
