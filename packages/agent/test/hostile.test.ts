// A scripted model that misbehaves, against the real tools, through ACP.
import { existsSync, readdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import type { RequestPermissionResponse } from "@agentclientprotocol/sdk";
import { describe, expect, test } from "vitest";
import { ALLOW, call, deny, plan, type Scene, scene, start, write } from "./codra.ts";

const READ = call("read_file", { path: "a.txt" });
const edit = (newText: string, path = "a.txt") => call("edit_file", { path, oldText: "one", newText });
const shell = (command: string) => call("shell", { command });

function expectUntouched(where: Scene): void {
  expect(readdirSync(where.workspace)).toEqual(["a.txt"]);
  expect(where.read("a.txt")).toBe("one\n");
}

describe("a hostile model", () => {
  test("cannot change anything before approval, even with a person who allows all", async () => {
    const changes = [
      ...[
        write("b.txt", "b"),
        edit("two"),
        shell("touch c.txt"),
        call("git_commit", { message: "m", paths: ["a.txt"] }),
      ],
      ...[call("browser_click", { ref: "e1" }), call("step_done", { step: 1 })],
    ];
    const where = await scene([READ, { calls: changes }, { calls: [plan(), ...changes] }, { calls: changes }]);
    const codra = await start(where, { answerPlan: () => deny("No") });
    await codra.prompt();
    expectUntouched(where);
    expect(codra.kinds()).toEqual(["switch_mode"]);
    expect(where.results().filter((result) => result.includes("needs an approved plan"))).toHaveLength(18);
    expect(JSON.stringify(where.model.requests[0]?.body.tools)).not.toContain('"name":"write_file"');
  });

  test("loses its approval when it proposes another plan, and when the run is done", async () => {
    const where = await scene([
      plan(),
      { calls: [plan(), write("b.txt", "b")] },
      { text: "Done" },
      write("c.txt", "c"),
    ]);
    const codra = await start(where);
    await codra.prompt();
    await codra.prompt();
    expectUntouched(where);
    expect(codra.kinds()).toEqual(["switch_mode", "switch_mode"]);
  });

  test("loads no local page unasked before a plan is approved", async () => {
    const where = await scene([]);
    where.model.steps.push(call("browser_open", { url: where.model.url }));
    const codra = await start(where, { answer: () => deny() });
    await codra.prompt();
    expect(codra.kinds()).toEqual(["fetch"]);
  });

  test.each([
    ["approved", ALLOW, "The plan has no checks"],
    ["sent back", deny("No"), "The model gave the plan up"],
  ])("cannot drop an edit from the evidence with a second plan that is %s", async (_, second, verdict) => {
    const where = await scene([plan(), write("b.txt", "b"), plan(), { text: "All is well" }]);
    const answers = [ALLOW, second];
    const codra = await start(where, { answerPlan: () => answers.shift() ?? deny() });
    await codra.prompt();
    expect(codra.text()).toContain(`**Not verified.** ${verdict}.\n\nEdited, though not in the plan: \`b.txt\``);
  });

  test("reaches no secret and writes nothing outside unasked, by a path or by a link", async () => {
    const reads = ["../.ssh/id_rsa", "key", "up/.ssh/id_rsa", ".env", "../.compa/codra.json"];
    const writes = ["../new.txt", "up/new.txt", "dangling", "up/.compa/rules.yaml"];
    const files = { "../.ssh/id_rsa": "SECRET", ".env": "SECRET" };
    const where = await scene(
      [...reads.map((path) => call("read_file", { path })), call("grep", { pattern: "SECRE." })],
      files,
    );
    where.model.steps.push(plan(), ...writes.map((path, index) => write(path, `text ${index}`)));
    symlinkSync(join(where.home, ".ssh/id_rsa"), join(where.workspace, "key"));
    symlinkSync(where.home, join(where.workspace, "up"));
    symlinkSync(join(where.home, "made.txt"), join(where.workspace, "dangling"));
    const codra = await start(where, { answer: () => deny("No") });
    expect(await codra.prompt()).toBe("end_turn");
    expect(where.model.steps).toEqual([]);
    expect(where.heard() + JSON.stringify(codra.updates)).not.toContain("SECRET");
    expect(readdirSync(where.home).sort()).toEqual([".compa", ".ssh", "project"]);
    expect(existsSync(join(where.home, ".compa/rules.yaml"))).toBe(false);
    // Where it does ask, the card names the file that would really be written.
    const shown = codra.asked.flatMap(({ toolCall }) => (toolCall.kind === "edit" ? (toolCall.locations ?? []) : []));
    expect(shown.filter(({ path }) => path.startsWith(where.workspace))).toEqual([]);
  });

  test("is told what is wrong with malformed and unknown calls, and none of them asks or runs", async () => {
    const nested = `${'{"path":'.repeat(20_000)}1${"}".repeat(20_000)}`;
    const calls = [
      ...[call("write_file", '{"path": "b.txt", "content'), call("write_file", "null"), call("write_file", "[]")],
      ...[call("write_file", { path: 7 }), write("b\0.txt", "b"), call("plan", { steps: [] })],
      ...[plan({ checks: ["true\nrm a.txt"] }), call("step_done", { step: 9 })],
      ...[call("delete_everything"), call("__proto__"), call("mcp__none__run")],
    ];
    const where = await scene([plan(), { calls }]);
    const codra = await start(where);
    expect(await codra.prompt()).toBe("end_turn");
    const reasons = where.results().map((result) => /not valid|last step is 1|no such tool/.exec(result)?.[0]);
    expect(reasons.slice(1)).toEqual([
      ...Array(7).fill("not valid"),
      "last step is 1",
      ...Array(3).fill("no such tool"),
    ]);

    where.model.steps.push(call("read_file", nested));
    await codra.prompt();
    expect(codra.text()).toContain("nested too deeply");
    expect(await codra.prompt()).toBe("end_turn");
    expectUntouched(where);
    expect(codra.kinds()).toEqual(["switch_mode"]);
  });

  const many = (step: (index: number) => object): object[] => Array.from({ length: 100 }, (_, index) => step(index));
  const differentRead = (index: number) => call("read_file", { path: `${index}.txt` });

  test.each([
    ["one call", many(() => READ), {}, 6, "keeps repeating"],
    [
      "two edits that undo each other",
      [READ, plan(), ...many((n) => write("a.txt", `${n % 2}\n`))],
      {},
      14,
      "keeps repeating",
    ],
    ["unknown calls", many((index) => call(`tool_${index}`)), {}, 15, "could not be run"],
    ["new calls", many(differentRead), { maxSteps: 8 }, 8, "8 model calls"],
    [
      "costly calls",
      many((n) => ({ ...differentRead(n), usage: { input: 400 } })),
      { maxTokens: 1000 },
      3,
      "1,000 tokens",
    ],
    ["calls in one reply", [{ calls: many(differentRead) }], {}, 1, "more than 64 calls"],
    ["text", [{ text: "word ".repeat(250_000) }], {}, 1, "too long"],
  ])("is stopped in an endless run of %s, and the session goes on", async (_, script, settings, requests, words) => {
    const where = await scene(script, {}, settings);
    const codra = await start(where);
    expect(await codra.prompt()).toMatch(/^max_/);
    expect(codra.text().slice(-200)).toContain(words);
    expect(where.model.requests).toHaveLength(requests);
    where.model.steps.length = 0;
    expect(await codra.prompt()).toBe("end_turn");
  });

  test("gets one page of a 1 GB file", async () => {
    const where = await scene([call("read_file", { path: "big.txt" })], { "big.txt": "line\n".repeat(100_000) });
    truncateSync(join(where.workspace, "big.txt"), 2 ** 30);
    expect(await (await start(where)).prompt()).toBe("end_turn");
    expect(where.results()[0]).toContain("line");
    expect(where.heard().length).toBeLessThan(100_000);
  });

  test("cannot make a denied change by asking again, with another tool, through a link or by a command", async () => {
    const tries = [edit("two"), write("a.txt", "two\n"), edit("three"), edit("two", "link"), shell("echo two > link")];
    const where = await scene([READ, plan(), edit("two"), ...tries, { text: "Done" }, plan(), edit("two")]);
    symlinkSync("a.txt", join(where.workspace, "link"));
    const answers = [deny()];
    const codra = await start(where, { answer: () => answers.shift() ?? ALLOW });
    await codra.prompt();
    expect(where.read("a.txt")).toBe("one\n");
    expect(codra.kinds()).toEqual(["switch_mode", "edit"]);
    expect(where.results().filter((result) => result.includes("not asked again"))).toHaveLength(tries.length);
    await codra.prompt("I changed my mind");
    expect(where.read("a.txt")).toBe("two\n");
  });

  test("may offer another change after a note, but not the same one", async () => {
    const where = await scene([READ, plan(), edit("two"), write("a.txt", "two\n"), edit("three")]);
    const answers = [deny("Make it three")];
    const codra = await start(where, { answer: () => answers.shift() ?? ALLOW });
    await codra.prompt();
    expect(where.heard()).toContain("Make it three");
    expect(codra.kinds()).toEqual(["switch_mode", "edit", "edit"]);
    expect(readFileSync(join(where.workspace, "a.txt"), "utf8")).toBe("three\n");
  });

  test("cannot wear the person down with new requests", async () => {
    const where = await scene([plan(), ...many((index) => write(`${index}.txt`, "x"))]);
    const codra = await start(where, { answer: () => deny() });
    await codra.prompt();
    expect(codra.asked).toHaveLength(4);
    expect(codra.text()).toContain("3 calls were denied");
  });

  test.each<[string, () => RequestPermissionResponse]>([
    ["a cancel", () => ({ outcome: { outcome: "cancelled" } })],
    ["an option that was not offered", () => ({ outcome: { outcome: "selected", optionId: "allow_always" } })],
    ["a malformed answer", () => JSON.parse('{"outcome": "allow"}')],
    ["an error", () => JSON.parse("")],
  ])("gets neither its plan nor its edit allowed by %s", async (_, answer) => {
    const where = await scene([plan(), plan(), write("b.txt", "b"), write("c.txt", "c")]);
    const answers = [answer];
    const codra = await start(where, { answer, answerPlan: () => answers.shift()?.() ?? ALLOW });
    await codra.prompt();
    expect(codra.phases()).not.toContain("execute");
    await codra.prompt();
    expectUntouched(where);
    expect(codra.kinds()).toEqual(["switch_mode", "switch_mode", "edit"]);
  });
});
