import { create } from "@bufbuild/protobuf";
import { PreviewUndoResponseSchema, Resolution } from "@compa/proto/checkpoint";
import { Level, RequestSchema } from "@compa/proto/request";
import fc from "fast-check";
import { holds, textLines, toBlocks } from "../src/card/code-lines.ts";
import { isCritical } from "../src/card/level.tsx";
import { segments, spansOf } from "../src/card/marks.ts";
import { EVERYTHING, planOf } from "../src/undo/selection.ts";

fc.configureGlobal({ seed: 26, numRuns: 100 });

const commands = fc
  .array(fc.tuple(fc.constantFrom("a", " ", "\n"), fc.oneof(fc.nat(3), fc.nat(900))), { maxLength: 8 })
  .map((parts) => `${parts.map(([character, times]) => character.repeat(times)).join("")}end`);
const reasons = fc.array(fc.record({ start: fc.nat(2000), end: fc.nat(4000), level: fc.constant(Level.HIGH) }), {
  maxLength: 4,
});

test("marking a command loses nothing, marks exactly the reasons' parts, and starts each near the top of a block", () => {
  fc.assert(
    fc.property(commands, reasons, (command, given) => {
      const action = { kind: { case: "shell", value: { command } } } as const;
      const spans = spansOf(create(RequestSchema, { action, risk: { reasons: given } }), Level.HIGH);
      const starts = spans.map(({ start }) => start);
      const blocks = toBlocks(textLines(command), starts);
      const parts = blocks.flat().flatMap((line) => segments(line.text, line.offset ?? 0, spans));
      const drawn = parts.map(({ text, span }) => (span ? "#".repeat(text.length) : text)).join("");
      const wanted = command.replace(/./g, (one, at) =>
        given.some(({ start, end }) => start <= at && at < end) ? "#" : one,
      );
      expect(drawn).toBe(wanted.replaceAll("\n", ""));
      for (const start of starts) {
        const top = blocks.find((lines) => lines.some((line) => holds(line, start)))?.[0]?.offset ?? start;
        expect(start - top).toBeLessThan(480);
      }
    }),
  );
});

test("a level from a newer bridge counts as critical, and a request with no risk does not", () => {
  expect([{ level: 9 }, { level: Level.HIGH }, undefined].map((risk) => isCritical(risk))).toEqual([
    true,
    false,
    false,
  ]);
});

test("an undo covers the files beyond its list only while every plain file is chosen", () => {
  const files = [{ id: "both", overlaps: true }, { id: "a" }, { id: "b" }];
  const preview = create(PreviewUndoResponseSchema, { files, moreFiles: 5 });
  expect(planOf(preview, EVERYTHING).undecided).toBe(1);
  expect(planOf(preview, { rest: true, picks: { both: false } })).toEqual({
    files: 7,
    undecided: 0,
    request: { fileIds: [], resolutions: {}, otherOverlaps: Resolution.KEEP },
  });
  expect(planOf(preview, { rest: true, picks: { both: true, a: false } })).toMatchObject({
    files: 2,
    request: { fileIds: ["both", "b"], resolutions: { both: Resolution.RESTORE } },
  });
  expect(planOf(preview, { rest: false, picks: {} })).toMatchObject({ files: 0, undecided: 0 });
});
