import {
  create,
  type DescMessage,
  type DescMethod,
  type DescMethodUnary,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import type { DeviceEnd, Lane } from "@compa/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";
import type { LinkKeeper } from "./link-keeper.ts";

/** A reply that takes this long may mean a link that died without a word. */
const SLOW_MS = 2000;
/** Past this a call is never sent again: a tap must not take effect when its maker has long moved on. */
const RETRY_FOR_MS = 10_000;

export function pathOf(method: DescMethod): string {
  return `/${method.parent.typeName}/${method.name}`;
}

function cancelled(): ConnectError {
  return new ConnectError("The call was cancelled.", Code.Canceled);
}

interface Pending {
  lane: Lane;
  path: string;
  input: Uint8Array;
  deadline: number;
  /** It is on a link that has not ended. */
  sent: boolean;
  timer: ReturnType<typeof setTimeout>;
  cancel?(): void;
  resolve(output: Uint8Array): void;
  reject(error: unknown): void;
}

/** Unary calls that outlive a link: one that loses its link is repeated, byte for byte, on the next. */
export class Calls {
  readonly #keeper: LinkKeeper;
  readonly #pending = new Set<Pending>();
  #closedWith: Error | undefined;

  constructor(keeper: LinkKeeper) {
    this.#keeper = keeper;
  }

  get waiting(): boolean {
    return this.#pending.size > 0;
  }

  async make<I extends DescMessage, O extends DescMessage>(
    lane: Lane,
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
    signal?: AbortSignal,
  ): Promise<MessageShape<O>> {
    if (this.#closedWith) throw this.#closedWith;
    if (signal?.aborted) throw cancelled();
    const output = await new Promise<Uint8Array>((resolve, reject) => {
      const call: Pending = {
        lane,
        path: pathOf(method),
        input: toBinary(method.input, create(method.input, input)),
        deadline: Date.now() + RETRY_FOR_MS,
        sent: false,
        timer: setTimeout(() => this.#slow(call), SLOW_MS),
        resolve,
        reject,
      };
      this.#pending.add(call);
      signal?.addEventListener("abort", () => {
        call.cancel?.();
        this.#remove(call).reject(cancelled());
      });
      const { end } = this.#keeper;
      if (end) this.#send(call, end);
      else this.#keeper.hurry();
    });
    return fromBinary(method.output, output);
  }

  /** There is a new link. */
  resend(end: DeviceEnd): void {
    for (const call of this.#pending) {
      if (Date.now() < call.deadline) this.#send(call, end);
      else this.#remove(call).reject(this.#keeper.unreachable());
    }
  }

  failAll(error: Error): void {
    for (const call of this.#pending) this.#remove(call).reject(error);
  }

  /** Also fails every later call. */
  close(error: Error): void {
    this.#closedWith ??= error;
    this.failAll(error);
  }

  #send(call: Pending, end: DeviceEnd): void {
    try {
      call.sent = true;
      call.cancel = end.call(call.lane, call.path, call.input, {
        result: (output) => this.#remove(call).resolve(output),
        failure: (error) => this.#remove(call).reject(error),
        lost: () => {
          call.sent = false;
          if (Date.now() >= call.deadline) this.#remove(call).reject(this.#keeper.unreachable());
        },
      });
    } catch (error) {
      this.#remove(call).reject(error);
    }
  }

  #slow(call: Pending): void {
    call.timer = setTimeout(() => {
      call.deadline = 0;
      // A long reply on a living link is worth waiting for.
      if (!call.sent) this.#remove(call).reject(this.#keeper.unreachable());
    }, RETRY_FOR_MS - SLOW_MS);
    this.#keeper.probe();
  }

  #remove(call: Pending): Pending {
    clearTimeout(call.timer);
    this.#pending.delete(call);
    return call;
  }
}
