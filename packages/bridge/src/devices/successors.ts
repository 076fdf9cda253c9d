import { Code, ConnectError } from "@connectrpc/connect";
import type { PairedDevice } from "./device.ts";

const MOVE_ALLOWED_FOR_MS = 10 * 60 * 1000;
const MAX_SUCCESSORS = 8;
const MAX_GENERATIONS = 16;

/** The devices that one made, and that those made, whether or not the ones between are still paired. */
export function successorsOf(id: string, devices: PairedDevice[]): PairedDevice[] {
  return devices.filter(({ ancestors }) => ancestors.includes(id));
}

/** Throws if a device's family has no room for one more. */
export function checkRoomForSuccessor(device: PairedDevice, devices: PairedDevice[]): void {
  const family = successorsOf(device.ancestors[0] ?? device.id, devices);
  if (family.length < MAX_SUCCESSORS && device.ancestors.length < MAX_GENERATIONS) return;
  throw new ConnectError(
    'This pairing has been passed on too often. Run "compa pair" on the computer and scan the new code.',
    Code.ResourceExhausted,
  );
}

/** The desk's leave for a device that is bound to one network to make one successor that is not. */
export class Moves {
  readonly #allowedUntil = new Map<string, number>();
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  allow({ id }: PairedDevice): void {
    this.#allowedUntil.set(id, this.#now() + MOVE_ALLOWED_FOR_MS);
  }

  spend({ id }: PairedDevice): void {
    this.#allowedUntil.delete(id);
  }

  /** Throws unless the device may move. */
  check({ id, onlyFrom }: PairedDevice): void {
    if (!onlyFrom || this.#now() < (this.#allowedUntil.get(id) ?? 0)) return;
    throw new ConnectError(
      `Moving gives this device more than it has, so the computer must agree. Run "compa devices move ${id}" there, then try again.`,
      Code.FailedPrecondition,
    );
  }
}
