import type { DescService } from "@bufbuild/protobuf";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import { type CallContext as ContextOf, type Handlers as HandlersOf, Router } from "@compa/serve/router";
import { Code, ConnectError } from "@connectrpc/connect";
import { describeFault } from "../journal/faults.ts";
import type { Log } from "../log.ts";
import { authorize, type Caller, isDeclared } from "./access.ts";

const MAX_VISITOR_BYTES = 1024 * 1024;

export type CallContext = ContextOf<Caller>;
export type Handlers<S extends DescService> = HandlersOf<S, Caller>;

/** Every RPC of the bridge, whichever way it arrives: the local socket, TCP or the inside of a tunnel. */
export class Api extends Router<Caller> {
  readonly #log: Log;

  constructor(log: Log) {
    super();
    this.#log = log;
  }

  maxBytes(caller: Caller): number {
    return caller.kind === "visitor" ? MAX_VISITOR_BYTES : MAX_MESSAGE_BYTES;
  }

  protected authorize(name: string, caller: Caller): void {
    // A newer client's call is told to update, whether or not its service has been loaded.
    if (!isDeclared(name)) throw this.unknown();
    authorize(name, caller);
  }

  protected unknown(): ConnectError {
    return new ConnectError("This bridge has no such call. Update Code Compa.", Code.Unimplemented);
  }

  /** An unexpected error's text may name files, so it goes to the log and not to the caller. */
  protected unexpected(error: unknown, path: string): ConnectError {
    this.#log.error(`${path} failed`, error);
    const message = describeFault(error) ?? 'The bridge hit an error. Run "compa doctor" on the computer.';
    return new ConnectError(message, Code.Internal);
  }
}
