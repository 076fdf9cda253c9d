import { describeError, isOutOfReach, newKey } from "@compa/client";
import { hasEnded, type Link } from "./link.ts";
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

  type(session: string, text: string): void {
    this.#store.setState(({ messages }) => ({ messages: { ...messages, [session]: text } }));
  }

  /** Sends what is in the session's composer. */
  send(session: string): void {
    const { messages, pairing } = this.#store.getState();
    const text = messages[session]?.trim();
    if (!text) return;
    this.type(session, "");
    const key = newKey(this.#shared.host.runtime);
    this.#change((outbox) => [...outbox, { key, bridgeKey: pairing.bridgeKey, session, text }]);
  }

  /** Puts an unsent message back in the composer, so that no words are lost. */
  takeBack({ key, session, text }: Unsent): void {
    this.#change((outbox) => outbox.filter((unsent) => unsent.key !== key));
    this.type(session, [text, this.#store.getState().messages[session]].filter(Boolean).join("\n"));
  }

  async cancel(session: string, item: string): Promise<void> {
    try {
      await this.#link.connection.cancelFollowUp(session, item);
    } catch (error) {
      this.#shared.store.setState({ notice: { text: describeError(error) } });
    }
  }

  async interrupt(session: string): Promise<void> {
    const forget = (): void =>
      this.#store.setState(({ stopping }) => ({ stopping: stopping.filter((id) => id !== session) }));
    this.#store.setState(({ stopping }) => ({ stopping: [...stopping, session] }));
    this.#shared.store.setState({ notice: undefined });
    try {
      await this.#link.connection.interrupt(session);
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
      await this.#link.connection.sendFollowUp(next.session, next.text, next.key);
      this.#store.setState({ sending: undefined });
      this.#change((all) => all.filter(({ key }) => key !== next.key));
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
