import { stripVTControlCharacters } from "node:util";
import { create } from "@bufbuild/protobuf";
import { Effect, Level, RequestSchema, State } from "@compa/proto/request";
import { Delivery, ItemSchema, Progress, SessionSchema, SessionState } from "@compa/proto/session";
import fc from "fast-check";
import stringWidth from "fast-string-width";
import { expect, test } from "vitest";
import { Card } from "../src/chat/card.ts";
import { Transcript } from "../src/chat/transcript.ts";

const COLUMNS = 30;
const OPTIONS = [
  { id: "allow-always", label: "Always", effect: Effect.ALLOW, lasting: true },
  { id: "allow", label: "Allow", effect: Effect.ALLOW },
  { id: "deny", label: "Deny", effect: Effect.DENY },
];
const card = (fields) => new Card(create(RequestSchema, { options: OPTIONS, ...fields }));

test("a streamed reply prints as it would whole, and none of its rows can pass for ours or overflow", () => {
  const piece = fc.constantFrom(
    "\n",
    "\r\n",
    "\r",
    "\x1b[2J",
    "\u202e",
    "\t",
    " ",
    "? y",
    "漢字",
    "x".repeat(40),
    "**",
    "```",
    "# ",
  );
  const [working, done] = [SessionState.WORKING, SessionState.DONE].map((state) => create(SessionSchema, { state }));
  const reply = (text) => [create(ItemSchema, { id: "r", text, kind: { case: "reply", value: {} } })];
  const property = fc.property(fc.array(piece, { minLength: 1, maxLength: 30 }), (pieces) => {
    const [transcript, whole] = [new Transcript(), reply(pieces.join(""))];
    const news = pieces.map((_, end) => transcript.news(reply(pieces.slice(0, end).join("")), working, COLUMNS));
    news.push(transcript.news(whole, done, COLUMNS), transcript.news(whole, done, COLUMNS));
    expect(news.flatMap(({ rows }) => rows)).toEqual(new Transcript().news(whole, done, COLUMNS).rows);
    for (const row of news.flatMap(({ rows, live }) => [...rows, ...live]).filter(Boolean)) {
      expect(row).not.toContain("\x1b[2J");
      expect(stripVTControlCharacters(row)).toMatch(/^ {2}│ [^\p{Cc}\p{Cf}]*$/u);
      expect(stringWidth(row)).toBeLessThan(COLUMNS);
    }
  });
  fc.assert(property, { seed: 42, numRuns: 60 });
});

test("what comes in one frame prints in the order that it happened, and Markdown loses only its marks", () => {
  const answered = { title: "Edit a", status: { state: State.WITHDRAWN, reason: "Settled." } };
  const items = [
    ["followUp", { delivery: Delivery.DELIVERED }, "Go"],
    ["todos", { items: [{ text: "One", progress: Progress.DONE }] }],
    ["tool", { title: "Edit a", progress: Progress.DONE }],
    ["request", { request: answered }],
    ["reply", {}, "## Checks\n\n**Run** `ls **a**`\n```sh\n# **all**\n```\n"],
  ].map(([name, value, text]) => create(ItemSchema, { id: name, text, kind: { case: name, value } }));
  const session = create(SessionSchema, { state: SessionState.WORKING, phase: { name: "research" } });
  const { rows } = new Transcript().news(items, session, COLUMNS);
  expect(rows.filter(Boolean).map(stripVTControlCharacters)).toEqual([
    "> Go",
    expect.stringContaining("── Research"),
    "· Edit a: Settled.",
    "✓ Edit a",
    "✓ Step done: One",
    "  │ Checks",
    "  │ Run `ls **a**`",
    "  │   # **all**",
  ]);
});

test("only a plain yes allows, and never a critical action or for good", () => {
  const taken = (line, fields) => card(fields).take(line, COLUMNS)?.answer;
  expect(["y", "YES", "allow"].map((line) => taken(line).optionId)).toEqual(["allow", "allow", "allow"]);
  expect(["yes, but not that", "yellow", "ok", "now"].map((line) => taken(line))).toEqual(Array(4).fill(undefined));
  expect(taken("No, use\npnpm")).toEqual({ optionId: "deny", text: "use\npnpm" });
  const critical = { risk: { level: Level.CRITICAL } };
  expect([taken("y", critical), taken("allow", critical).optionId]).toEqual([undefined, "allow"]);
});

test("questions are answered one after another, by number or in words", () => {
  const choices = [{ label: "Red" }, { label: "Blue" }];
  const items = [
    { text: "Which?", choices, multiSelect: true },
    { text: "How many?", choices },
  ];
  const asked = card({
    action: { kind: { case: "question", value: { items } } },
    options: [{ id: "reply", effect: Effect.REPLY }],
  });
  expect(asked.take("2, 1", COLUMNS).rows[0]).toContain("How many?");
  expect(asked.take("12", COLUMNS).answer).toEqual({
    optionId: "reply",
    replies: [
      { choices: ["Blue", "Red"], text: "" },
      { choices: [], text: "12" },
    ],
  });
});
