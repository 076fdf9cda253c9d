// Real samples with a few changes each. A failure shrinks to the fewest and simplest changes.
import fc, { type Arbitrary } from "fast-check";

const FEW = { minLength: 1, maxLength: 3 };
const PLACE = fc.noBias(fc.nat(9999));
const ODD_TEXT = [..."\"'\\{}[],:#*&!|>-=/ \t\n\r\0\ufeff\u2028\u00a0é", "\r\n", "//", "/*", "*/", "😀", "\ud800"];
const ODD_VALUES: unknown[] = [
  ...[undefined, null, true, false, 0, -1, 0.5, 2 ** 31, 2 ** 53, -1e308, 1e308],
  ...["", " ", "0", "\0", "\ud800", "a\nb", "__proto__", "constructor", "toString", "x".repeat(70_000)],
  ...[[], [null], [[]], [""], [{}], {}, { length: 1e9 }, { toString: 1 }, JSON.parse('{"__proto__": {"a": 1}}')],
];

/** Puts a piece in, over what was there or not; repeats a stretch; or cuts the rest off. */
function spliced<Item>(sample: Arbitrary<Item[]>, piece: Arbitrary<Item[]>): Arbitrary<Item[]> {
  const how = fc.constantFrom("insert", "insert", "insert", "replace", "replace", "drop", "drop", "repeat", "cut");
  const edits = fc.array(fc.record({ how, place: PLACE, size: fc.integer({ min: 1, max: 12 }), piece }), FEW);
  return fc.tuple(sample, edits).map(([original, all]) =>
    all.reduce((items, { how, place, size, piece }) => {
      const at = place % (items.length + 1);
      const rest = {
        insert: [piece, items.slice(at)],
        replace: [piece, items.slice(at + piece.length)],
        drop: [items.slice(at + size)],
        repeat: [items.slice(at, at + size), items.slice(at)],
        cut: [],
      }[how];
      return items.slice(0, at).concat(...rest);
    }, original),
  );
}

export function mutatedBytes(sample: Arbitrary<Uint8Array>): Arbitrary<Uint8Array> {
  const byte = fc.oneof(fc.constantFrom(0, 1, 0x7f, 0x80, 0xff), fc.nat(255));
  const bytes = sample.map((all) => [...all]);
  return spliced(bytes, fc.array(byte, FEW)).map((all) => Uint8Array.from(all));
}

/** `words` are those that mean something in the text's language. */
export function mutatedText(sample: Arbitrary<string>, words: string[] = []): Arbitrary<string> {
  const piece = fc.constantFrom(...ODD_TEXT, ...words).map((text) => [text]);
  const characters = sample.map((text) => [...text]);
  return spliced(characters, piece).map((all) => all.join(""));
}

type Holder = Record<string, unknown>;

function fieldsIn(value: unknown): [Holder, string][] {
  if (typeof value !== "object" || !value) return [];
  return Object.entries(value).flatMap(([name, inner]) => [[value as Holder, name], ...fieldsIn(inner)]);
}

/**
 * Fields at any depth go missing, get an odd value or another field's, or have odd text added. A path is never
 * shortened, so none comes to name a real folder.
 */
export function mutatedJson(sample: Arbitrary<unknown>): Arbitrary<unknown> {
  const change = fc.oneof(
    { weight: 4, arbitrary: fc.record({ odd: fc.nat(ODD_VALUES.length - 1) }) },
    fc.record({ added: fc.constantFrom(...ODD_TEXT) }),
    fc.record({ from: PLACE }),
  );
  return fc.tuple(sample, fc.array(fc.tuple(PLACE, change), FEW)).map(([value, changes]) => {
    const top = { value: structuredClone(value) };
    for (const [place, change] of changes) {
      const fields = fieldsIn(top);
      const [holder, name] = fields[place % fields.length];
      if ("odd" in change) holder[name] = structuredClone(ODD_VALUES[change.odd]);
      else if ("from" in change) {
        const [other, otherName] = fields[change.from % fields.length];
        holder[name] = structuredClone(other[otherName]);
      } else if (typeof holder[name] === "string") holder[name] += change.added;
    }
    return top.value ?? null;
  });
}
