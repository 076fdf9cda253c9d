import fc from "fast-check";
import { fitPhoto, type Size } from "../src/composer/photo-size.ts";
import { caretAfter, complete, openWord } from "../src/composer/typing.ts";
import { attachmentsOf } from "../src/state/message.ts";
import { Saved } from "../src/state/saved.ts";
import { usageFacts } from "../src/timeline/usage.ts";

test("a file is suggested at the start of any word, and a command only at the start of the text", () => {
  const query = (text: string): string | undefined => openWord(text, text.length)?.query;
  expect(["see @src/a", "@", "one\n@b", "/rev"].map(query)).toEqual(["src/a", "", "b", "rev"]);
  for (const text of ["me@host", "see /tmp", "@a ", `@${"a".repeat(400)}`]) expect(query(text)).toBeUndefined();
});

test("completing a word in the middle of a text keeps all that is around it", () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (head, tail) => {
      const typed = `${head} @pr ${tail}`;
      const word = openWord(typed, caretAfter(`${head} @p ${tail}`, typed));
      const done = word && complete(typed, word, "src/price.js");
      expect(done).toEqual({ text: `${head} @src/price.js ${tail}`, caret: head.length + 15 });
    }),
    { seed: 32 },
  );
});

test("a file whose name was deleted from the text is not sent", () => {
  const message = { text: "Compare @a.js with @typed.js", photos: [], files: ["a.js", "gone.js", "a.js"] };
  expect(attachmentsOf(message).files).toEqual(["a.js"]);
});

test("a photo keeps its shape, is never enlarged, and shrinks until it fits", async () => {
  const drawn = async (size: Size, charactersPerPixel: number): Promise<Size | undefined> => {
    let last: Size | undefined;
    await fitPhoto(size, async (next) => {
      last = next;
      return "x".repeat(next.width * next.height * charactersPerPixel);
    });
    return last;
  };
  expect(await drawn({ width: 300, height: 200 }, 0.1)).toEqual({ width: 300, height: 200 });
  expect(await drawn({ width: 3136, height: 6272 }, 0.1)).toEqual({ width: 784, height: 1568 });
  expect(await drawn({ width: 3136, height: 6272 }, 0.5)).toEqual({ width: 628, height: 1255 });
});

test("S22: a message that release 0.1.0 left unsent is read whole", () => {
  const old = { key: "k", bridgeKey: "b", session: "s", text: "And commit" };
  const saved = new Saved({ read: () => JSON.stringify([old]), write: async () => {} }, () => {});
  expect(saved.outbox("b")).toEqual([{ ...old, photos: [], files: [] }]);
});

test("only what an agent reports of its usage is shown", () => {
  const none = { inputTokens: 0, outputTokens: 0, contextUsed: 0, contextSize: 0, cost: 0, currency: "" };
  const facts = (some: Partial<typeof none>): string[] =>
    Object.values(usageFacts({ $typeName: "codecompa.v1.Usage", ...none, ...some }));
  expect(facts({})).toEqual(["", "", ""]);
  expect(facts({ inputTokens: 1_234_567, outputTokens: 950, cost: 0.004, currency: "USD" })).toEqual([
    "1.23M in, 950 out",
    "",
    "<$0.01",
  ]);
  expect(facts({ contextUsed: 53_210, contextSize: 200_000, cost: 2, currency: "EUR" })).toEqual([
    "",
    "53.2k of 200k",
    "2.00 EUR",
  ]);
});
