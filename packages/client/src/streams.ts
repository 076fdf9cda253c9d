import {
  create,
  type DescMessage,
  type DescMethodServerStreaming,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import type { DeviceEnd, Lane } from "@compa/tunnel";
import type { ConnectError } from "@connectrpc/connect";
import { pathOf } from "./calls.ts";
import { isOutOfReach } from "./errors.ts";

export interface StreamEvents<Output> {
  message(output: Output): void;
  /** The bridge said no. It is asked again on the next link, unless the stream is closed. */
  refused(error: ConnectError): void;
  /** For a stream that has an end. Without this, an end means that the bridge is stopping, and ends the link. */
  ended?(): void;
}

export interface Stream {
  /** Starts over, with a new input. */
  reopen(): void;
  close(): void;
}

/** Server streams that outlive a link. */
export class Streams {
  readonly #end: () => DeviceEnd | undefined;
  readonly #open = new Set<Stream>();

  constructor(end: () => DeviceEnd | undefined) {
    this.#end = end;
  }

  open<I extends DescMessage, O extends DescMessage>(
    lane: Lane,
    method: DescMethodServerStreaming<I, O>,
    input: () => MessageInitShape<I>,
    events: StreamEvents<MessageShape<O>>,
  ): Stream {
    let cancel: (() => void) | undefined;
    const stream: Stream = {
      reopen: () => {
        cancel?.();
        const end = this.#open.has(stream) ? this.#end() : undefined;
        cancel = end?.call(lane, pathOf(method), toBinary(method.input, create(method.input, input())), {
          item: (bytes) => events.message(fromBinary(method.output, bytes)),
          result: () => {
            if (!events.ended) return end.link.close();
            stream.close();
            events.ended();
          },
          failure: (error) => (isOutOfReach(error) ? end.link.close() : events.refused(error)),
          lost() {},
        });
      },
      close: () => {
        this.#open.delete(stream);
        cancel?.();
      },
    };
    this.#open.add(stream);
    stream.reopen();
    return stream;
  }

  /** There is a new link. */
  reopen(): void {
    for (const stream of [...this.#open]) stream.reopen();
  }
}
