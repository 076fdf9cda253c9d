import type { Item } from "@compa/proto/session";

const KEPT_BYTES = 2 * 1024 * 1024;
/** Roughly what an item's objects take, beyond its content. */
const OVERHEAD_BYTES = 100;

export interface Written {
  version: number;
  session: string;
  /** As a watcher gets it. */
  item: Item;
  bytes: number;
}

/** The items last written, so that a watcher who keeps up is served without reading them back and decoding them. */
export class RecentItems {
  /** In the order of their versions, with none missing. */
  #written: Written[] = [];
  #bytes = 0;

  add(written: Written): void {
    this.#written.push(written);
    this.#bytes += written.bytes + OVERHEAD_BYTES;
    if (this.#bytes <= KEPT_BYTES) return;
    const dropped = this.#written.splice(0, Math.ceil(this.#written.length / 4));
    for (const { bytes } of dropped) this.#bytes -= bytes + OVERHEAD_BYTES;
  }

  clear(): void {
    this.#written = [];
    this.#bytes = 0;
  }

  /** At most `count` of a session's after a version, or undefined if some of those are no longer here. */
  after(session: string, version: number, count: number): Written[] | undefined {
    const first = this.#written[0];
    if (!first || first.version > version + 1) return undefined;
    const found: Written[] = [];
    for (let index = version + 1 - first.version; index < this.#written.length && found.length < count; index++) {
      const written = this.#written[index];
      if (written?.session === session) found.push(written);
    }
    return found;
  }
}
