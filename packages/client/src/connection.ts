import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { type Device, DeviceService } from "@compa/proto/device";
import { type AnswerResponse, InboxService, type ListDecisionsResponse } from "@compa/proto/inbox";
import type { Request } from "@compa/proto/request";
import { Refusal } from "@compa/proto/tunnel";
import { type DeviceEnd, Lane } from "@compa/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";
import { Calls, pathOf } from "./calls.ts";
import { routeTo } from "./dial.ts";
import { linkError } from "./errors.ts";
import { emptyInbox, type InboxView, reduceInbox } from "./inbox-view.ts";
import { LinkKeeper, type LinkState } from "./link-keeper.ts";
import type { Pairing } from "./pair.ts";
import type { Runtime } from "./runtime.ts";

const ANSWER_KEY_BYTES = 12;

export interface ConnectionView {
  link: LinkState;
  inbox: InboxView;
  /** This device, as the bridge knows it. */
  device?: Device;
  bridgeVersion?: string;
}

export interface GivenAnswer {
  optionId: string;
  text?: string;
  replies?: { choices: string[]; text: string }[];
}

/** A paired device's live view of its bridge, and its calls. It starts at once, and reconnects by itself. */
export class Connection {
  readonly #runtime: Runtime;
  readonly #onChange: (view: ConnectionView) => void;
  readonly #keeper: LinkKeeper;
  readonly #calls: Calls;
  #view: ConnectionView = { link: { kind: "connecting" }, inbox: emptyInbox };
  /** Runs ahead of the view while the feed catches up. */
  #inbox = emptyInbox;
  #published = this.#view;
  #closed = false;

  constructor(pairing: Pairing, runtime: Runtime, onChange: (view: ConnectionView) => void) {
    this.#runtime = runtime;
    this.#onChange = onChange;
    this.#keeper = new LinkKeeper(routeTo(pairing, base64Decode(pairing.secretKey), runtime), {
      state: (link) => this.#show({ link }),
      welcome: ({ device, bridgeVersion }) => this.#show({ device, bridgeVersion }),
      needed: () => this.#calls.waiting,
      linked: (end) => {
        this.#watch(end);
        this.#calls.resend(end);
      },
      refused: (refusal) => {
        if (refusal === Refusal.REMOVED || refusal === Refusal.EXPIRED) this.#calls.close(linkError(refusal));
        else this.#calls.failAll(linkError(refusal));
      },
    });
    this.#calls = new Calls(this.#keeper);
  }

  /** Never changed in place. */
  get view(): ConnectionView {
    return this.#view;
  }

  /** Call on a return to the foreground, on focus, and when the network comes back. */
  wake(): void {
    this.#keeper.wake();
  }

  setVisible(visible: boolean): void {
    this.#keeper.setVisible(visible);
  }

  close(): void {
    this.#closed = true;
    this.#keeper.stop();
    this.#calls.close(
      new ConnectError("The connection to the computer was closed. Open the app again.", Code.Canceled),
    );
  }

  answer(request: Request, { optionId, text, replies }: GivenAnswer): Promise<AnswerResponse> {
    return this.#calls.make(Lane.Command, InboxService.method.answer, {
      requestId: request.id,
      digest: request.digest,
      optionId,
      text,
      replies,
      key: base64Encode(this.#runtime.randomBytes(ANSWER_KEY_BYTES), "url"),
    });
  }

  async getRequest(id: string): Promise<Request> {
    const { request } = await this.#calls.make(Lane.Bulk, InboxService.method.getRequest, { id });
    if (!request) throw new ConnectError("The computer has no such request. Go back to the inbox.", Code.NotFound);
    return request;
  }

  listDecisions(page?: string): Promise<ListDecisionsResponse> {
    return this.#calls.make(Lane.Bulk, InboxService.method.listDecisions, { page });
  }

  async setAway(away: boolean): Promise<void> {
    await this.#calls.make(Lane.Command, InboxService.method.setAway, { away });
  }

  /** Has the bridge forget this device. */
  async unpair(): Promise<void> {
    try {
      await this.#calls.make(Lane.Command, DeviceService.method.unpair, {});
    } catch (error) {
      // Revoking ends the link before any reply, so being removed is the reply.
      const { kind } = this.#view.link;
      if (kind !== "removed" && kind !== "expired") throw error;
    }
  }

  #watch(end: DeviceEnd): void {
    const method = InboxService.method.watch;
    const input = toBinary(method.input, create(method.input, { cursor: this.#inbox.cursor }));
    const startOver = (): void => end.link.close();
    let current = false;
    end.call(Lane.Feed, pathOf(method), input, {
      item: (bytes) => {
        const message = fromBinary(method.output, bytes);
        this.#inbox = reduceInbox(this.#inbox, message);
        const synced = message.event.case === "synced";
        current ||= synced;
        // Showing the catching up would flash cards that were settled long ago.
        if (current) this.#show({ inbox: this.#inbox });
        if (synced) this.#keeper.synced();
      },
      result: startOver,
      failure: startOver,
      lost() {},
    });
  }

  /** The listener runs in a task of its own: it sees one change for one frame, and cannot break the link by throwing. */
  #show(change: Partial<ConnectionView>): void {
    const idle = this.#published === this.#view;
    this.#view = { ...this.#view, ...change };
    if (!idle) return;
    queueMicrotask(() => {
      this.#published = this.#view;
      if (!this.#closed) this.#onChange(this.#view);
    });
  }
}
