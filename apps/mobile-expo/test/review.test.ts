import { create } from "@bufbuild/protobuf";
import { DiffPartSchema } from "@compa/proto/review";
import fc from "fast-check";
import { highlight, plain, type Token } from "../src/code/highlight.ts";
import { changedWords, marked } from "../src/code/words.ts";
import { followUpOf, withComment } from "../src/review/comments.ts";
import { moved } from "../src/review/cursor.ts";
import { diffRows, pieceOf } from "../src/review/diff-rows.ts";
import { type Colour, themes } from "../tamagui.config.ts";

fc.configureGlobal({ seed: 33, numRuns: 60 });

const WORDS = ["const ", "a", " ", "(", "'", "`", "${", "}", "/*", "*/", "<b>", "&amp;", "\r", "😀", "\u202e", "1"];
const line = fc.array(fc.constantFrom(...WORDS), { maxLength: 12 }).map((words) => words.join(""));
const textOf = (tokens: Token[]): string => tokens.map(({ text }) => text).join("");

test("code is coloured across lines, and a huge line or an unknown file stays plain", async () => {
  const huge = `const a = "${"x".repeat(1_000_000)}";`;
  expect(await highlight("src/a.TS", ["/* one", "two */ return", huge, "1"])).toEqual([
    [{ text: "/* one", colour: "codeComment" }],
    [{ text: "two */", colour: "codeComment" }, { text: " " }, { text: "return", colour: "codeKeyword" }],
    plain(huge),
    [{ text: "1", colour: "codeConstant" }],
  ]);
  expect(await highlight("a.constructor", ["return"])).toEqual([plain("return")]);
});

test("colours and word marks never change a line's text", async () => {
  await fc.assert(
    fc.asyncProperty(line, line, async (before, after) => {
      const [old = [], now = []] = await highlight("a.tsx", [before, after]);
      const { removed, added } = changedWords(before, after);
      const sides = [marked(old, removed), marked(now, added)];
      expect(sides.map(textOf)).toEqual([before, after]);
      const [kept, alsoKept] = sides.map((side) =>
        textOf(side.filter(({ changed }) => !changed)).replaceAll(/\s/g, ""),
      );
      if (removed.length + added.length > 0) expect(kept).toBe(alsoKept);
    }),
  );
});

test("only the words that changed are marked, and none in a line that was rewritten", () => {
  expect(changedWords("total(net, 0.2)", "total(gross sum, 0.2)")).toEqual({ removed: [[6, 9]], added: [[6, 15]] });
  expect(changedWords("return total;", "import other from 'x';")).toEqual({ removed: [], added: [] });
});

test("every colour of code has a contrast of 4.5 on every tint of a diff, light and dark", () => {
  const luminance = (colour: string): number =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
      const value = Number.parseInt(colour.slice(1 + 2 * index, 3 + 2 * index), 16) / 255;
      return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    }, 0.05);
  const tints: Colour[] = ["surface", "sunken", "added", "removed", "addedWord", "removedWord"];
  const faint = Object.values(themes).flatMap((theme) =>
    Object.entries(theme)
      .filter(([name]) => name.startsWith("code"))
      .flatMap(([name, ink]) => tints.map((tint) => ({ name, tint, ratio: luminance(ink) / luminance(theme[tint]) })))
      .filter(({ ratio }) => Math.max(ratio, 1 / ratio) < 4.5),
  );
  expect(faint).toEqual([]);
});

test("side by side, each side reads as its own file, and the arrow keys reach every row", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(" ", "+", "-"), { minLength: 1, maxLength: 30 }), (signs) => {
      const lines = signs.map((sign, index) => `${sign}${index}`);
      const rows = diffRows(
        [pieceOf(create(DiffPartSchema, { number: 1, hunk: { oldStart: 5, newStart: 9, lines } }))],
        true,
      );
      const side = (index: number) => rows.flatMap((row) => (row.kind === "lines" && row.lines[index]) || []);
      const without = (sign: string, start: number) =>
        lines.filter((text) => text[0] !== sign).map((text, index) => [start + index, text.slice(1)]);
      expect(side(0).map(({ oldNumber, text }) => [oldNumber, text])).toEqual(without("+", 5));
      expect(side(1).map(({ number, text }) => [number, text])).toEqual(without("-", 9));
      for (let index = 1; index < rows.length; index++)
        expect(moved(rows, { index, side: 1 }, "ArrowDown")?.index).toBe(Math.min(index + 1, rows.length - 1));
    }),
  );
});

test("comments become one message, in the order of the files, each with its code", () => {
  const late = { path: "b.js", line: 3, removed: true, code: "  old()" };
  const first = withComment(
    withComment([], late, "Draft"),
    { path: "a\n.js", line: 9, removed: false, code: "x" },
    "Why?",
  );
  expect(followUpOf(withComment(first, late, "Keep this"))).toBe(
    "I reviewed the changes. Please address these 2 comments.\n\na↵.js, line 9:\n> x\n\nWhy?\n\nb.js, removed line 3:\n> old()\n\nKeep this",
  );
});
