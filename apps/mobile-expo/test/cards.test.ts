import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { emptyInbox } from "@compa/client";
import { type ActionSchema, type Request, RequestSchema, State } from "@compa/proto/request";
import fc from "fast-check";
import { actionLines, textLines, toBlocks } from "../src/card/code-lines.ts";
import { markdownBlocks } from "../src/card/markdown-blocks.ts";
import { factsOf, previewOf } from "../src/card/summary.ts";
import { isPending, placeCards } from "../src/state/cards.ts";
import { proseRuns } from "../src/ui/runs.ts";

fc.configureGlobal({ seed: 4, numRuns: 100 });

function request(kind: MessageInitShape<typeof ActionSchema>["kind"], id = "a"): Request {
  return create(RequestSchema, {
    id,
    workspace: "/shop",
    title: "Do it",
    action: { kind },
    status: { state: State.PENDING },
  });
}

const shell = (command: string, id?: string): Request => request({ case: "shell", value: { command } }, id);
const anyText = fc
  .array(fc.tuple(fc.constantFrom("a", " ", "\n", "😀", "\u202e"), fc.oneof(fc.nat(3), fc.nat(40), fc.nat(3000))), {
    maxLength: 6,
  })
  .map((parts) => `${parts.map(([character, times]) => character.repeat(times)).join("")}end`);

test("cutting text into blocks loses nothing and parts no character", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const pieces = toBlocks(textLines(text)).flat();
      expect(pieces.map((piece) => ((piece.number ?? 0) > 1 ? `\n${piece.text}` : piece.text)).join("")).toBe(text);
      expect(pieces.some((piece) => /\p{Cs}/u.test(piece.text))).toBe(false);
    }),
  );
});

test("a command counts as wholly shown exactly when its preview is all of it", () => {
  fc.assert(
    fc.property(anyText, (command) => {
      const { lines, whole } = previewOf(shell(command));
      expect(whole).toBe(lines.map((line) => line.text).join("\n") === command);
    }),
  );
});

test("a diff numbers removed lines by the old file, and marks a CRLF end but not a CR within a line", () => {
  const hunks = [{ oldStart: 10, newStart: 20, lines: [" a\r", "-b", "+c\rd", " e", "-f", "\\ No newline"] }];
  const lines = [...actionLines(request({ case: "edit", value: { hunks } }).action)];
  expect(lines.map(({ number, text, crlf }) => [number, text, crlf])).toEqual([
    [20, "a", true],
    [11, "b", false],
    [21, "c\rd", false],
    [22, "e", false],
    [13, "f", false],
    [undefined, "No newline", undefined],
  ]);
});

test("the host of a URL is the one that would be contacted", () => {
  const [host] = factsOf(request({ case: "fetch", value: { url: "https://docs.example.com@other.example/a" } }));
  expect(host?.value).toBe("other.example");
});

test("a path is shortened only when it is inside the project", () => {
  const shown = (path: string): string | undefined => factsOf(request({ case: "read", value: { path } }))[0]?.value;
  expect(["/shop/a.js", "/shop-two/a.js", "/shop/../a.js"].map(shown)).toEqual([
    "a.js",
    "/shop-two/a.js",
    "/shop/../a.js",
  ]);
});

test("placing cards never moves or drops one, and shows as pending exactly what is", () => {
  const ids = fc.uniqueArray(fc.constantFrom(..."abcdefg"));
  fc.assert(
    fc.property(ids, ids, (shown, pending) => {
      const make = (id: string): Request => shell("ls", id);
      const cards = placeCards(shown.map(make), { ...emptyInbox, pending: pending.map(make) });
      expect(cards.map(({ id }) => id)).toEqual([...new Set([...shown, ...pending])]);
      expect(new Set(cards.filter(isPending).map(({ id }) => id))).toEqual(new Set(pending));
    }),
  );
});

test("Markdown that a renderer would hide is kept", () => {
  const texts = ["<!-- one -->", "[//]: # (two)", "| a |\n| - |\n| b | three |"];
  const blocks = markdownBlocks(texts.join("\n\n"));
  expect(blocks?.map((block) => block.kind === "code" && block.text)).toEqual(texts);
});

test("Markdown that would stall the lexer is left as source", () => {
  for (const text of ["*a ".repeat(20_000), `${">".repeat(5000)} a`, "[".repeat(50_000), "a".repeat(300_000)]) {
    expect(markdownBlocks(text)).toBeUndefined();
  }
});

test("prose keeps its emoji, and shows a joiner anywhere else", () => {
  expect(proseRuns("⚠️ 👩‍💻 a\u200db")).toEqual([
    { text: "⚠️ 👩‍💻 a", hidden: false },
    { text: "<U+200D>", hidden: true },
    { text: "b", hidden: false },
  ]);
});
