import type {
  DescMessage,
  DescMethodServerStreaming,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { type Device, DeviceService } from "@compa/proto/device";
import { type AnswerResponse, InboxService, type ListDecisionsResponse } from "@compa/proto/inbox";
import type { Request } from "@compa/proto/request";
import {
  type ReadItemResponse,
  type SearchResponse,
  type SendFollowUpResponse,
  SessionService,
} from "@compa/proto/session";
import { Refusal } from "@compa/proto/tunnel";
import { formatOffer, Lane } from "@compa/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";
import { Calls } from "./calls.ts";
import { describeError, linkError } from "./errors.ts";
import { emptyInbox, type InboxView, reduceInbox } from "./inbox-view.ts";
import { LinkKeeper, type LinkState, type RouteKind } from "./link-keeper.ts";
import type { Pairing } from "./pair.ts";
import { Published } from "./published.ts";
import { RouteFinder } from "./route-finder.ts";
import { newKey, type Runtime } from "./runtime.ts";
import { emptySessions, reduceSessions, type SessionsView } from "./sessions-view.ts";
import { type Stream, type StreamEvents, Streams } from "./streams.ts";
import { Timeline } from "./timeline.ts";
import type { TimelineView } from "./timeline-view.ts";
import { isOn } from "./ways.ts";

export interface ConnectionView {
  link: LinkState;
  inbox: InboxView;
  sessions: SessionsView;
  /** This device, as the bridge knows it. */
  device?: Device;
  bridgeVersion?: string;
  /** The route of the current link, or of the last one. */
  route?: RouteKind;
  /** Set each time that the bridge's addresses or relay have changed. Save it in place of the stored one. */
  pairing?: Pairing;
  /** The page that the bridge's new offers open, unless that is on the Wi-Fi. A browser can move there. */
  appUrl?: string;
}

export const emptyView: ConnectionView = { link: { kind: "connecting" }, inbox: emptyInbox, sessions: emptySessions };

export interface GivenAnswer {
  optionId: string;
  text?: string;
  replies?: { choices: string[]; text: string }[];
}

/** A paired device's live view of its bridge, and its calls. It starts at once, and reconnects by itself. */
export class Connection {
  readonly #runtime: Runtime;
  readonly #published: Published<ConnectionView>;
  readonly #finder: RouteFinder;
  readonly #keeper: LinkKeeper;
  readonly #calls: Calls;
  readonly #streams = new Streams(() => this.#keeper.end);
  readonly #timelines = new Set<Timeline>();
  /** Runs ahead of the view while the feed catches up. */
  #inbox = emptyInbox;

  constructor(pairing: Pairing, runtime: Runtime, onChange: (view: ConnectionView) => void) {
    this.#runtime = runtime;
    this.#published = new Published(emptyView, onChange);
    this.#finder = new RouteFinder(pairing, runtime, (changed) => this.#show({ pairing: changed }));
    this.#keeper = new LinkKeeper(this.#finder, {
      state: (link) => this.#show({ link }),
      welcome: ({ device, bridgeVersion, routes }, route) =>
        this.#show({ device, bridgeVersion, route, appUrl: routes?.appUrl || undefined }),
      needed: () => this.#calls.waiting,
      linked: (end) => {
        this.#streams.reopen();
        this.#calls.resend(end);
        for (const timeline of this.#timelines) timeline.relinked();
      },
      refused: (refusal) => {
        if (refusal === Refusal.REMOVED || refusal === Refusal.EXPIRED) this.#calls.close(linkError(refusal));
        else this.#calls.failAll(linkError(refusal));
      },
    });
    this.#calls = new Calls(this.#keeper);
    this.#watchInbox();
    this.#watchSessions();
  }

  /** Never changed in place. */
  get view(): ConnectionView {
    return this.#published.value;
  }

  /** Call on a return to the foreground, on focus, and when the network comes back. */
  wake(): void {
    this.#keeper.wake();
  }

  setVisible(visible: boolean): void {
    this.#keeper.setVisible(visible);
  }

  close(): void {
    this.#published.close();
    this.#keeper.stop();
    this.#calls.close(
      new ConnectError("The connection to the computer was closed. Open the app again.", Code.Canceled),
    );
  }

  /** Any unary call. It is sent again after a lost link, so the bridge must take it twice without harm. */
  call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
    size: "small" | "bulk" = "small",
    signal?: AbortSignal,
  ): Promise<MessageShape<O>> {
    return this.#calls.make(size === "bulk" ? Lane.Bulk : Lane.Command, method, input, signal);
  }

  /**
   * Any server stream, on the lane that waits for all others. It is opened again on each new link, with what `input`
   * returns then, until it has ended or is closed.
   */
  watch<I extends DescMessage, O extends DescMessage>(
    method: DescMethodServerStreaming<I, O>,
    input: () => MessageInitShape<I>,
    events: StreamEvents<MessageShape<O>>,
  ): Stream {
    return this.#streams.open(Lane.Bulk, method, input, events);
  }

  answer(request: Request, { optionId, text, replies }: GivenAnswer): Promise<AnswerResponse> {
    return this.#calls.make(Lane.Command, InboxService.method.answer, {
      requestId: request.id,
      digest: request.digest,
      optionId,
      text,
      replies,
      key: newKey(this.#runtime),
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
      const { kind } = this.view.link;
      if (kind !== "removed" && kind !== "expired") throw error;
    }
  }

  /**
   * A link, to open or to paste, that pairs one more device with this one's scope and workspaces. It works once, for 2
   * minutes, and replaces the last one. It opens this page, or the one at `origin`, such as `view.appUrl`. A pairing
   * that is bound to one network may change origin only with the desk's leave; the error then names the command.
   */
  async createSuccessorOffer({ origin }: { origin?: string } = {}): Promise<{ url: string; expiresAt: number }> {
    const { pageOrigin } = this.#runtime;
    const move = origin !== undefined && !(pageOrigin && isOn(pageOrigin, origin));
    const { secret, expiresAt } = await this.call(DeviceService.method.createSuccessorOffer, { move });
    const { appUrl } = this.view;
    const wanted = origin?.replace(/\/$/, "") ?? pageOrigin;
    // The app may be under a path, which an origin leaves out.
    const page = appUrl && (!wanted || isOn(wanted, appUrl)) ? appUrl : wanted;
    return { url: formatOffer({ ...this.#finder.pairing, secret }, page), expiresAt };
  }

  /** Opens at the newest items, or at the `page` of a search hit. */
  watchTimeline(session: string, onChange: (view: TimelineView) => void, page?: string): Timeline {
    const source = { calls: this.#calls, streams: this.#streams, closed: () => this.#timelines.delete(timeline) };
    const timeline: Timeline = new Timeline(session, source, onChange, page);
    this.#timelines.add(timeline);
    return timeline;
  }

  readItem(session: string, item: string, from = 0): Promise<ReadItemResponse> {
    return this.#calls.make(Lane.Bulk, SessionService.method.readItem, { session, item, from });
  }

  /** In one session, or in all. */
  search(query: string, session?: string, page?: string): Promise<SearchResponse> {
    return this.#calls.make(Lane.Bulk, SessionService.method.search, { query, session, page });
  }

  /** However often it is sent with one `key`, it arrives once. */
  sendFollowUp(session: string, text: string, key = newKey(this.#runtime)): Promise<SendFollowUpResponse> {
    return this.#calls.make(Lane.Command, SessionService.method.sendFollowUp, { session, text, key });
  }

  async cancelFollowUp(session: string, item: string): Promise<void> {
    await this.#calls.make(Lane.Command, SessionService.method.cancelFollowUp, { session, item });
  }

  async interrupt(session: string): Promise<void> {
    await this.#calls.make(Lane.Command, SessionService.method.interrupt, { session });
  }

  #watchInbox(): void {
    let current = false;
    const input = () => {
      current = false;
      return { cursor: this.#inbox.cursor };
    };
    this.#streams.open(Lane.Feed, InboxService.method.watch, input, {
      message: (message) => {
        this.#inbox = reduceInbox(this.#inbox, message);
        const synced = message.event.case === "synced";
        current ||= synced;
        // Showing the catching up would flash cards that were settled long ago.
        if (current) this.#show({ inbox: this.#inbox });
        if (synced) this.#keeper.synced();
      },
      refused: () => this.#keeper.end?.link.close(),
    });
  }

  #watchSessions(): void {
    let sessions = emptySessions;
    const input = () => {
      sessions = emptySessions;
      return {};
    };
    this.#streams.open(Lane.Feed, SessionService.method.watchSessions, input, {
      message: (message) => {
        sessions = reduceSessions(sessions, message);
        this.#show({ sessions });
      },
      // The link stays, since requests can be answered without it.
      refused: (error) => this.#show({ sessions: { ...this.view.sessions, problem: describeError(error) } }),
    });
  }

  #show(change: Partial<ConnectionView>): void {
    this.#published.set({ ...this.view, ...change });
  }
}
