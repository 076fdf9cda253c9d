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
import { lazy } from "./lazy.ts";

export interface CallContext<Caller> {
  caller: Caller;
  /** Aborts when the caller goes away before the call has ended. */
  readonly signal: AbortSignal;
}

type Handler<M extends DescMethod, Caller> = (
  input: MessageShape<M["input"]>,
  context: CallContext<Caller>,
) => M["methodKind"] extends "unary"
  ? MessageInitShape<M["output"]> | Promise<MessageInitShape<M["output"]>>
  : AsyncIterable<MessageInitShape<M["output"]>>;

export type Handlers<S extends DescService, Caller> = {
  [Name in keyof S["method"]]: Handler<S["method"][Name], Caller>;
};

type Encoding = "proto" | "json";

/** A method that its caller has been found to be allowed. Both kinds fail only with a ConnectError. */
export type Procedure<Caller> =
  | { kind: "unary"; call(input: Uint8Array, context: CallContext<Caller>): Promise<Uint8Array> }
  | { kind: "stream"; call(input: Uint8Array, context: CallContext<Caller>): AsyncIterable<Uint8Array> };

type Output = MessageInitShape<DescMessage>;
interface Route<Caller> {
  method: DescMethod;
  handler(input: Message, context: CallContext<Caller>): Output | Promise<Output> | AsyncIterable<Output>;
}

const PATH = /^\/codecompa\.v1\.(\w+)\/(\w+)$/;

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

/** A server's calls by path, whatever carries them. */
export abstract class Router<Caller> {
  readonly #routes = new Map<string, Route<Caller>>();
  readonly #loaders = new Map<string, () => Promise<void>>();

  /** The most that one message from this caller may weigh. */
  abstract maxBytes(caller: Caller): number;
  /** Throws a ConnectError unless the caller may make this call. `name` is as in "InboxService.Answer". */
  protected abstract authorize(name: string, caller: Caller): void;
  /** What the caller is told of a path with no handler, and of an error with no code. */
  protected abstract unknown(): ConnectError;
  protected abstract unexpected(error: unknown, path: string): ConnectError;

  add<S extends DescService>(service: S, handlers: Handlers<S, Caller>): void;
  add(service: DescService, handlers: Record<string, Route<Caller>["handler"]>): void {
    for (const method of service.methods) {
      const handler = handlers[method.localName];
      if (handler) this.#routes.set(`/${service.typeName}/${method.name}`, { method, handler });
    }
  }

  /** For a service that a start should not pay for. `load` runs at its first call, and must `add` it. */
  addLazily(serviceName: string, load: () => Promise<void>): void {
    this.#loaders.set(serviceName, lazy(load));
  }

  /** `path` is as in Connect: "/codecompa.v1.InboxService/Answer". Fails if it is unknown or not for this caller. */
  resolve(path: string, caller: Caller, encoding: Encoding): Procedure<Caller> | Promise<Procedure<Caller>> {
    const [, service = "", method] = PATH.exec(path) ?? [];
    const load = this.#routes.has(path) ? undefined : this.#loaders.get(service);
    if (!load && !this.#routes.has(path)) throw this.unknown();
    // First, so that nobody can have a service loaded that they may not call.
    this.authorize(`${service}.${method}`, caller);
    if (!load) return this.#procedure(path, encoding);
    return load().then(
      () => this.#procedure(path, encoding),
      (error) => Promise.reject(this.#coded(error, path)),
    );
  }

  #procedure(path: string, encoding: Encoding): Procedure<Caller> {
    const route = this.#routes.get(path);
    if (!route) throw this.unknown();
    const { method, handler } = route;
    const start = (input: Uint8Array, context: CallContext<Caller>) =>
      handler(decode(method.input, input, encoding), context);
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

  #coded(error: unknown, path: string): ConnectError {
    return error instanceof ConnectError ? error : this.unexpected(error, path);
  }
}
