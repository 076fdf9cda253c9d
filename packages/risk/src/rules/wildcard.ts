/** Whether items fit a pattern whose stars each stand for any run of them. Never exponential. */
export function fitsSequence<P, T>(
  pattern: readonly P[],
  items: readonly T[],
  isStar: (part: P) => boolean,
  fits: (part: P, item: T) => boolean,
): boolean {
  let [at, star, resume] = [0, -1, 0];
  for (let index = 0; index < items.length; ) {
    const [part, item] = [pattern[at], items[index]];
    if (part !== undefined && isStar(part)) [star, resume] = [at++, index];
    else if (part !== undefined && item !== undefined && fits(part, item)) [at, index] = [at + 1, index + 1];
    else if (star < 0) return false;
    else [at, index] = [star + 1, ++resume];
  }
  return pattern.slice(at).every(isStar);
}

/** `pieces` is the plain text before, between and after a pattern's stars. */
export function fitsText(pieces: readonly string[], text: string): boolean {
  const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
  if (pieces.length === 1) return text === first;
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}
