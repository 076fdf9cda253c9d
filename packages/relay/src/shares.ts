import type { Socket } from "node:net";
import { clientAt } from "./client-address.ts";

/** How many of a thing each client holds. */
export class Tally {
  readonly #byClient = new Map<string, number>();

  /** Returns the new count. */
  add(client: string, change: number): number {
    const count = (this.#byClient.get(client) ?? 0) + change;
    if (count > 0) this.#byClient.set(client, count);
    else this.#byClient.delete(client);
    return count;
  }
}

/** Under TLS a request has another socket object than its connection, but the same ends. */
function endsOf({ remoteAddress, remotePort, localAddress }: Socket): string {
  return `${remoteAddress} ${remotePort} ${localAddress}`;
}

/** Keeps one client from holding all of the relay's connections, with or without sending anything. */
export class ConnectionShares {
  readonly #most: number;
  readonly #tally = new Tally();
  readonly #releases = new Map<string, () => void>();

  constructor(most: number) {
    this.#most = most;
  }

  /** False if its client has its share already. */
  take(socket: Socket): boolean {
    const [client, ends] = [clientAt(socket.remoteAddress ?? ""), endsOf(socket)];
    if (this.#tally.add(client, 0) >= this.#most) return false;
    this.#tally.add(client, 1);
    const release = (): void => {
      socket.off("close", release);
      this.#releases.delete(ends);
      this.#tally.add(client, -1);
    };
    socket.on("close", release);
    this.#releases.set(ends, release);
    return true;
  }

  /** For a bridge, which its token's quota limits instead: a whole office may share one address. */
  exempt(socket: Socket): void {
    this.#releases.get(endsOf(socket))?.();
  }
}
