import { create } from "@bufbuild/protobuf";
import { Level, RequestSchema } from "@compa/proto/request";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ALLOW, DENY, lastingAllow } from "../src/inbox/options.ts";
import { currentNews } from "../src/push/news.ts";
import { fullMessage } from "../src/push/web-message.ts";

const KEY = `ghp_${"a1B2".repeat(9)}`;

function messageFor(command, { shell, ...changes } = {}) {
  const action = { kind: { case: "shell", value: { command, cwd: "/shop", ...shell } } };
  const basics = { id: "r", digest: "d", workspace: "/shop", agentLabel: "Codex", risk: { level: Level.MEDIUM } };
  const request = create(RequestSchema, { ...basics, action, options: [ALLOW, DENY], ...changes });
  return fullMessage({ news: currentNews([request], []), reminder: false }, true);
}

test("a short command of medium risk can be answered from its notification", () => {
  expect(messageFor("npm  install café")).toMatchObject({
    title: "shop: Codex is waiting",
    body: "npm  install café",
    quickAnswer: { digest: "d" },
  });
});

test.each([
  ["high risk", "npm test", { risk: { level: Level.HIGH } }],
  ["no rating", "npm test", { risk: undefined }],
  ["too long", `echo ${"a ".repeat(50)}`],
  ["a second line", "echo a\nmake"],
  ["a closing line break", "echo a\n"],
  ["a direction mark", "echo \u202eabc"],
  ["a run of spaces", "echo a          && make"],
  ["a secret", `echo ${KEY}`],
  ["a note", "npm test", { shell: { notes: ["Runs outside the sandbox"] } }],
  ["another folder", "npm test", { shell: { cwd: "/other" } }],
  ["only a lasting allow", "npm test", { options: [lastingAllow("all", "Always", "All of it"), DENY] }],
  ["an edit", "", { action: { kind: { case: "edit", value: { path: "a" } } } }],
])("there is no Allow with %s", (_, command, changes) => {
  expect(messageFor(command, changes).quickAnswer).toBeUndefined();
});

test("a secret is masked even where the text is cut in it", () => {
  for (const padding of [0, 180]) expect(messageFor(`${"a".repeat(padding)} ${KEY}`).body).not.toContain("a1B2a1B2");
});

test("any command fits a push, and one that can be allowed is shown exactly", () => {
  const text = fc.oneof(fc.string({ maxLength: 120 }), fc.string({ unit: "binary", minLength: 150, maxLength: 600 }));
  fc.assert(
    fc.property(text, text, (command, agentLabel) => {
      const message = messageFor(command, { agentLabel });
      expect(Buffer.byteLength(JSON.stringify(message))).toBeLessThan(2000);
      expect(message.title + message.body).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      if (message.quickAnswer) expect(message.body).toBe(command);
    }),
    { seed: 5 },
  );
});

test("the end of a turn is no news once the next has begun", () => {
  const record = { id: "s", phase: "done", beganAt: 1, announcement: { at: 5, text: "Done.", outcome: "done" } };
  expect(currentNews([], [record])).toHaveLength(1);
  expect(
    currentNews(
      [],
      [
        { ...record, phase: "working" },
        { ...record, beganAt: 6 },
      ],
    ),
  ).toEqual([]);
});
