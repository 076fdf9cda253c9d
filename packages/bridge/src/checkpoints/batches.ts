export function* batches<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}

/** A few at a time, so that the rest of the bridge gets its turn at the disk and the event loop. */
export async function inBatches<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  for (const batch of batches(items, 64)) await Promise.all(batch.map(work));
}

/** The first items whose sizes add up to no more than `room`. */
export function asManyAsFit<T>(items: readonly T[], room: number, size: (item: T) => number): T[] {
  let left = room;
  return items.filter((item) => {
    left -= size(item);
    return left >= 0;
  });
}
