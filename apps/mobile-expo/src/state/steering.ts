import { describeError, isOutOfReach, newKey } from "@compa/client";
import { SessionService } from "@compa/proto/session";
import { hasEnded, type Link } from "./link.ts";
import { attachmentsOf, emptyMessage, joined, type Message, MOST_PHOTOS } from "./message.ts";
import type { Shared } from "./shared.ts";
import type { Store, Unsent } from "./store.ts";

/** After the reply to an interrupt, the time that the feed gets to say "stopping" itself. */
const FEED_LAG_MS = 1000;
const RETRY_MS = 2000;

/** Follow-ups and interrupts. A message is saved before it is sent, and keeps its key, so it arrives exactly once. */
export class Steering {
  readonly #shared: Shared;
  readonly #store: Store;
  readonly #link: Link;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(shared: Shared, store: Store, link: Link) {
    this.#shared = shared;
    this.#store = store;
    this.#link = link;
  }

  /** Returns the function that stops it again. */
  start(): () => void {
    const stop = this.#store.subscribe((state, before) => {
      if (state.view.link !== before.view.link || state.outbox !== before.outbox) void this.#sendNext();
    });
    void this.#sendNext();
    return () => {
      stop();
      clearTimeout(this.#retry);
    };
  }

  edit(session: string, edit: (message: Message) => Partial<Message>): void {
    const { messages } = this.#store.getState();
    const message = messages[session] ?? emptyMessage;
    this.#store.setState({ messages: { ...messages, [session]: { ...message, ...edit(message) } } });
  }

  /** Sends what is in the session's composer. */
  send(session: string): void {
    const { messages, pairing, outbox } = this.#store.getState();
    const message = messages[session] ?? emptyMessage;
    const text = message.text.trim();
    if (!text) return;
    // With more, storage could fill up, and the outbox would no longer outlast the app.
    if ([message, ...outbox].flatMap(({ photos }) => photos).length > MOST_PHOTOS) {
      const full = `Only ${MOST_PHOTOS} photos can wait to be sent. Remove some, or send this once the others have gone.`;
      this.#shared.store.setState({ notice: { text: full } });
      return;
    }
    this.edit(session, () => emptyMessage);
    const key = newKey(this.#shared.host.runtime);
    this.#change((all) => [...all, { ...message, key, bridgeKey: pairing.bridgeKey, session, text }]);
  }

  /** Puts an unsent message back in the composer, so that no words are lost. */
  takeBack(unsent: Unsent): void {
    this.#change((outbox) => outbox.filter(({ key }) => key !== unsent.key));
    this.edit(unsent.session, (message) => joined(unsent, message));
  }

  async cancel(session: string, item: string): Promise<void> {
    try {
      await this.#link.connection.cancelFollowUp(session, item);
    } catch (error) {
      this.#shared.store.setState({ notice: { text: describeError(error) } });
    }
  }

  interrupt(session: string): Promise<void> {
    return this.whileStopping(session, () => this.#link.connection.interrupt(session));
  }

  /** Shows "stopping" from now until the bridge has dealt with the call. */
  async whileStopping(session: string, call: () => Promise<unknown>): Promise<void> {
    const forget = (): void =>
      this.#store.setState(({ stopping }) => ({ stopping: stopping.filter((id) => id !== session) }));
    this.#store.setState(({ stopping }) => ({ stopping: [...stopping, session] }));
    this.#shared.store.setState({ notice: undefined });
    try {
      await call();
      setTimeout(forget, FEED_LAG_MS);
    } catch (error) {
      forget();
      this.#shared.store.setState({ notice: { text: describeError(error) } });
    }
  }

  /** One at a time, so that they arrive in the order written. */
  async #sendNext(): Promise<void> {
    const { outbox, sending, view } = this.#store.getState();
    const next = outbox.find(({ refusal }) => !refusal);
    if (!next || sending || view.link.kind !== "online") return;
    clearTimeout(this.#retry);
    this.#store.setState({ sending: next.key });
    try {
      const { session, text, key, photos } = next;
      const request = { session, text, key, ...attachmentsOf(next) };
      await this.#link.connection.call(
        SessionService.method.sendFollowUp,
        request,
        photos.length > 0 ? "bulk" : "small",
      );
      this.#store.setState({ sending: undefined });
      this.#change((all) => all.filter((unsent) => unsent.key !== key));
    } catch (error) {
      this.#store.setState({ sending: undefined });
      this.#failed(next, error);
    }
  }

  #failed({ key }: Unsent, error: unknown): void {
    if (isOutOfReach(error) || hasEnded(this.#store.getState().view.link)) {
      this.#retry = setTimeout(() => this.#sendNext(), RETRY_MS);
      return;
    }
    const refusal = describeError(error);
    this.#change((outbox) => outbox.map((unsent) => (unsent.key === key ? { ...unsent, refusal } : unsent)));
    this.#shared.store.setState({ notice: { text: `A message was not sent. ${refusal}` } });
  }

  #change(edit: (outbox: Unsent[]) => Unsent[]): void {
    const { saved, store } = this.#shared;
    const state = this.#store.getState();
    const { bridgeKey } = state.pairing;
    // Another tab may have added one that this tab has not heard of yet.
    const outbox = edit(store.getState().storageBlocked ? state.outbox : saved.outbox(bridgeKey));
    void saved.saveOutbox(bridgeKey, outbox);
    this.#store.setState({ outbox });
  }
}
