import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { emptyInbox, reduceInbox } from "@compa/client";
import { Scope } from "@compa/proto/device";
import { AnswerRequestSchema, WatchResponseSchema } from "@compa/proto/inbox";

const REDIAL_MS = 300;
const RESEND_MS = 1000;
const TRIES = 3;

const overTheWire = (message) =>
  fromBinary(WatchResponseSchema, toBinary(WatchResponseSchema, create(WatchResponseSchema, message)));

/** A phone, with the client's own reducer. Its feed is in order or else ends, as a tunnel's link is. */
export class Device {
  view = emptyInbox;
  #scene;
  #link;
  #answers = 0;

  constructor(scene, name, workspaces) {
    this.#scene = scene;
    this.caller = { kind: "device", id: name, name, scope: Scope.DRIVE, workspaces };
    this.relink();
  }

  /** What is on its way is lost. */
  relink(afterMs = 0) {
    const link = new AbortController();
    this.#link?.abort();
    this.#link = link;
    this.#scene.world.after(afterMs, () => link.signal.aborted || this.#watch(link));
  }

  restart() {
    this.view = emptyInbox;
    this.relink();
  }

  /** Answers any card that it has, which may be settled by now. */
  tap() {
    const { world, ledger } = this.#scene;
    const cards = [...this.view.pending, ...this.view.settled.slice(0, 1)];
    const card = world.pick(cards);
    if (!card) return;
    const digest = world.strikes(8) ? world.pick(cards).digest : card.digest;
    const [key, optionId] = [`${this.caller.id}-${++this.#answers}`, world.pick(card.options).id];
    const given = create(AnswerRequestSchema, { requestId: card.id, digest, optionId, key });
    ledger.gave(given, card);
    this.#send(given, TRIES);
  }

  #send(given, tries) {
    const { world, ledger } = this.#scene;
    const resend = tries > 1 && world.after(RESEND_MS, () => this.#send(given, tries - 1));
    world.send(async () => {
      const { bridge } = this.#scene;
      const reply = bridge.alive && (await bridge.calls.answer(given, { caller: this.caller }).catch(() => undefined));
      if (!reply || !bridge.alive) return;
      ledger.acknowledged(given, reply);
      world.send(() => world.cancel(resend));
    });
  }

  async #watch(link) {
    const { world, bridge, ledger } = this.#scene;
    const redial = () => link.signal.aborted || this.relink(REDIAL_MS);
    if (!bridge.alive) return redial();
    this.#scene.onCrash.push(redial);
    const context = { caller: this.caller, signal: link.signal };
    try {
      for await (const message of bridge.calls.watch({ cursor: this.view.cursor ?? "" }, context)) {
        if (!bridge.alive) return;
        const received = overTheWire(message);
        ledger.published(received.event);
        await new Promise((resolve) => world.after(world.latency(), resolve));
        if (link.signal.aborted) return;
        this.view = reduceInbox(this.view, received);
      }
    } catch {}
  }
}
