import type { RelayFrame, RelayOpening } from "@compa/proto/relay";
import { RateLimit } from "@compa/serve/rate-limit";
import {
  endFrame,
  LINKS_PER_BRIDGE,
  type RelaySocket,
  recordsFrame,
  WINDOW_BYTES,
  weigh,
} from "@compa/serve/relay-socket";
import type { Link } from "@compa/tunnel";
import type { Linking } from "../devices/linking.ts";

const MAX_ID_LENGTH = 64;
const MAX_ORIGIN_LENGTH = 300;
/** A greeting takes about a millisecond, so a relay can have a twentieth of the bridge's time for them. */
const GREETING_EVERY_MS = 20;
const GREETINGS_AT_ONCE = 100;

interface Carried {
  link: Link;
  /** The weight of the records that the device has yet to take. */
  unread: number;
}

/** The devices' links on one connection to a relay. */
export class RelayedLinks {
  readonly #socket: RelaySocket;
  readonly #linking: Linking;
  readonly #byId = new Map<string, Carried>();
  readonly #greetings = new RateLimit(GREETINGS_AT_ONCE, GREETING_EVERY_MS);

  constructor(socket: RelaySocket, linking: Linking) {
    this.#socket = socket;
    this.#linking = linking;
  }

  receive({ link: id, kind }: RelayFrame): void {
    const carried = this.#byId.get(id);
    if (!carried) {
      if (kind.case === "open") this.#open(id, kind.value);
    } else if (kind.case === "records") {
      for (const record of kind.value.records) carried.link.receive(record);
    } else if (kind.case === "credit") {
      carried.unread = Math.max(0, carried.unread - kind.value);
      this.#pump(id);
    } else if (kind.case === "end") {
      this.#byId.delete(id);
      carried.link.close();
    }
  }

  close(): void {
    const all = [...this.#byId.values()];
    this.#byId.clear();
    for (const { link } of all) link.close();
  }

  #open(id: string, { greeting, origin }: RelayOpening): void {
    if (id.length > MAX_ID_LENGTH || origin.length > MAX_ORIGIN_LENGTH)
      throw new RangeError("The relay sent too much.");
    // Even refusals would pile up for a relay that does not read.
    if (this.#socket.backedUp) return;
    if (this.#byId.size >= LINKS_PER_BRIDGE || !this.#greetings.charge("")) {
      this.#send(endFrame(id, true));
      return;
    }
    let due = false;
    const { reply, link } = this.#linking.openRelayed(greeting, origin || undefined, () => {
      if (due) return;
      due = true;
      // After the promises that are due, so that a reply and the feed entries that it caused share one frame.
      queueMicrotask(() =>
        process.nextTick(() => {
          due = false;
          this.#pump(id);
        }),
      );
    });
    this.#send(recordsFrame(id, [reply]));
    if (link) this.#byId.set(id, { link, unread: weigh([reply]) });
    else this.#send(endFrame(id));
  }

  #pump(id: string): void {
    const carried = this.#byId.get(id);
    if (!carried) return;
    while (carried.unread < WINDOW_BYTES) {
      const record = carried.link.take();
      if (!record) break;
      carried.unread += weigh([record]);
      this.#send(recordsFrame(id, [record]));
    }
    if (carried.link.ended && this.#byId.delete(id)) this.#send(endFrame(id));
  }

  #send(frame: RelayFrame): void {
    this.#socket.send({ case: "frame", value: frame });
  }
}
