import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { Secrecy } from "../src/run/secrecy.ts";
import { ALLOW, call, deny, KEY, plan, scene, start, write } from "./codra.ts";

const READ = call("read_file", { path: "a.txt" });
const FINISH = { text: "All tests pass!" };
const NEVER = new Promise<never>(() => {});

describe("a run", () => {
  test("a plain question is answered with no plan and no request", async () => {
    const where = await scene([READ, { text: "It says one." }]);
    const codra = await start(where);
    expect(await codra.prompt("What is in a.txt?")).toBe("end_turn");
    expect(codra.text()).toBe("It says one.");
    expect(codra.phases()).toEqual(["research", "done"]);
    expect(codra.asked).toEqual([]);
    expect(where.results()[0]).toContain("one");
  });

  test("a plan is sent back, approved, fails its check, is repaired, and ends with the evidence", async () => {
    const checks = ["grep -x three a.txt"];
    const where = await scene([
      ...[READ, plan(), plan({ steps: ["Edit a", "Edit b"], checks })],
      ...[write("a.txt", "two\n"), call("step_done", { step: 1 }), write("b.txt", "b\n"), FINISH],
      ...[write("a.txt", "three\n"), FINISH],
    ]);
    const answers = [deny("Add a check"), ALLOW];
    const codra = await start(where, { answerPlan: () => answers.shift() ?? deny() });
    expect(await codra.prompt()).toBe("end_turn");

    const round = ["plan", "await_approval"];
    expect(codra.phases()).toEqual(["research", ...round, ...round, "execute", "verify", "execute", "verify", "done"]);
    expect(codra.kinds()).toEqual(["switch_mode", "switch_mode", "edit", "edit", "execute", "edit", "execute"]);
    expect(codra.asked[1]?.toolCall.rawInput).toEqual({ plan: expect.stringContaining("- `grep -x three a.txt`") });
    expect(codra.asked[3]?.toolCall.rawInput).toMatchObject({ description: "This file is not in the approved plan." });
    expect(where.heard()).toMatch(/Add a check.*Verification failed: grep -x three a.txt \(exit code 1\)/);
    expect(codra.text().split("**Verified.**")[1]?.split("\n\n")).toEqual([
      " 1 of 1 check passed, after 1 repair.",
      "Passed: `grep -x three a.txt` (exit code 0)",
      "```\nthree\n```",
      "Edited: `a.txt`",
      "Edited, though not in the plan: `b.txt`",
    ]);
    const progress = codra.updates.flatMap((update) =>
      update.sessionUpdate === "plan" ? update.entries.map(({ status }) => status[0]).join("") : [],
    );
    expect(progress).toEqual(["ipp", "cip", "cci", "ccip", "cci", "ccc"]);
  });

  test("a check that keeps failing ends as a failure, whatever the model claims", async () => {
    const where = await scene(
      [plan({ checks: ["echo broken; exit 3", "true"] }), FINISH, FINISH],
      {},
      { maxRepairs: 1 },
    );
    const codra = await start(where);
    await codra.prompt();
    expect(codra.text()).toMatch(/\*\*Failed\.\*\*.*after 1 repair.*exit code 3.*broken.*Not run: `true`$/s);
    expect(where.model.requests).toHaveLength(3);
  });

  test.each([
    ["with no checks", [plan(), FINISH], "All tests pass!\n\n**Not verified.** The plan has no checks"],
    ["whose check is denied", [plan({ checks: ["true"] }), FINISH], "Not run: `true` (denied)"],
    ["that is abandoned", [plan({ checks: ["true"] }), call("abandon", { reason: "No way" })], "and said: No way"],
  ])("a plan %s is not verified", async (_, script, words) => {
    const codra = await start(await scene(script), { answer: () => deny() });
    await codra.prompt();
    expect(codra.text()).toContain("**Not verified.**");
    expect(codra.text()).toContain(words);
  });

  test("with a client that has no notes or forms, the next prompt is the note or the answer", async () => {
    const where = await scene([call("ask", { question: "Which?", options: ["A", "B"] }), plan(), plan(), FINISH]);
    const answers = [deny(), ALLOW];
    const codra = await start(where, { answerPlan: () => answers.shift() ?? deny() });
    await codra.prompt();
    expect(codra.text()).toContain("Which?\n\n- A\n- B");
    await codra.prompt("B please");
    expect(codra.phases().slice(-2)).toEqual(["plan", "idle"]);
    await codra.prompt("Shorter");
    expect(where.heard()).toMatch(/B please.*sent the plan back.*Shorter.*is approved/);
  });

  test("a question is a form where the client has forms", async () => {
    const where = await scene([call("ask", { question: "Which?", options: ["A", "B"] })]);
    const codra = await start(where, { fill: () => ({ action: "accept", content: { answer: "B" } }) });
    await codra.prompt();
    expect(where.results()).toEqual(["The person answered: B"]);
  });

  test("a full context is summarised, and the model is told its approved plan again", async () => {
    const overflow = { status: 400, body: { error: { code: "context_length_exceeded", message: "Too long" } } };
    const where = await scene([plan({ summary: "Rename the thing" }), READ, overflow, FINISH]);
    const codra = await start(where);
    await codra.prompt();
    expect(where.heard()).toMatch(/executing this approved plan.*Rename the thing/);
    expect(codra.phases().at(-1)).toBe("done");
  });

  test("AGENTS.md is followed as people save it, a deeper one when it is met, and never through a link out", async () => {
    const files = {
      "AGENTS.md": Buffer.from("\ufeffUse tabs.\r\nBe brief.", "utf16le"),
      "lib/AGENTS.md": "Use spaces here.",
      "lib/x.txt": "x",
      "out/x.txt": "x",
      "../private.md": "My diary",
    };
    const reads = ["lib/x.txt", "lib/x.txt", "out/x.txt"].map((path) => call("read_file", { path }));
    const where = await scene(reads, files);
    symlinkSync(join(where.home, "private.md"), join(where.workspace, "out/AGENTS.md"));
    await (await start(where)).prompt();
    expect(where.messages()[0]?.content).toContain("Use tabs.\nBe brief.");
    expect(where.results().map((result) => result.includes("Use spaces here."))).toEqual([true, false, false]);
    expect(where.heard()).not.toContain("My diary");
  });

  test("the key is in nothing that is shown, stored, run or sent back, even when it is streamed in pieces", async () => {
    const script = [READ, plan(), call("shell", { command: `echo ${KEY} > out.txt; env` }), { text: `It is ${KEY}.` }];
    const where = await scene(script, { "a.txt": `key=${KEY}\n` });
    const codra = await start(where);
    await codra.prompt(`Here: ${KEY}`);
    await codra.end();
    const folder = join(where.home, ".compa/codra/sessions", await codra.id());
    const stored = readdirSync(folder).map((name) => readFileSync(join(folder, name), "latin1"));
    const everything = [codra.text(), JSON.stringify([codra.updates, codra.asked]), where.heard(), stored.join("")];
    for (const text of [...everything, where.read("out.txt")]) expect(text).toContain("[key hidden]");
    expect(everything.join("")).not.toContain(KEY);
    const secrecy = new Secrecy(where.env);
    const [ready, held] = secrecy.split(`It is ${KEY.slice(0, 9)}`);
    expect(ready + secrecy.split(`${held}${KEY.slice(9)} `)[0]).toBe("It is [key hidden] ");
  });
});

describe("a file that holds the key", () => {
  test("can be edited around it, but never has it replaced by its mask", async () => {
    const around = call("edit_file", { path: "a.txt", oldText: "one", newText: "two" });
    const where = await scene([READ, plan(), write("a.txt", "[key hidden]\ntwo\n"), around], {
      "a.txt": `${KEY}\none\n`,
    });
    const codra = await start(where);
    await codra.prompt();
    expect(where.read("a.txt")).toBe(`${KEY}\ntwo\n`);
    expect(codra.kinds()).toEqual(["switch_mode", "edit"]);
  });
});

describe("over ACP", () => {
  test("a cancel ends the turn while a request waits, and the next prompt goes on under the approved plan", async () => {
    const where = await scene([plan(), { calls: [write("b.txt", "b"), write("c.txt", "c")] }, write("d.txt", "d")]);
    const answers = [NEVER];
    const codra = await start(where, { answer: () => answers.shift() ?? ALLOW });
    const turn = codra.prompt();
    await expect.poll(() => codra.asked.length).toBe(2);
    await codra.agent.notify("session/cancel", { sessionId: await codra.id() });
    expect(await turn).toBe("cancelled");
    expect(await codra.prompt("Only d")).toBe("end_turn");
    expect(readdirSync(where.workspace)).toEqual(["a.txt", "d.txt"]);
    expect(codra.kinds()).toEqual(["switch_mode", "edit", "edit"]);
    expect(where.results().filter((result) => result.includes("was not run"))).toHaveLength(2);
  });

  test("sessions run side by side, and a prompt interrupts only its own session's turn", async () => {
    const where = await scene([{ cut: "stall" }, { text: "Second" }, { text: "Third" }]);
    const codra = await start(where);
    const stalled = codra.prompt("One");
    await expect.poll(() => where.model.requests.length).toBe(1);
    const { sessionId } = await codra.agent.request("session/new", codra.place);
    await codra.agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "Two" }] });
    expect(where.heard()).not.toContain('"One"');
    expect(await Promise.all([stalled, codra.prompt("Three")])).toEqual(["cancelled", "end_turn"]);
  });

  test("photos, links and attached text reach the model", async () => {
    const where = await scene([]);
    const codra = await start(where);
    const file = join(where.workspace, "a b.txt");
    await codra.prompt([
      { type: "image", mimeType: "image/png", data: "iVBORw0KGgo=" },
      { type: "resource_link", name: "a", uri: `${pathToFileURL(file)}#L1:2` },
      { type: "resource", resource: { uri: "zed:///notes", text: "Unsaved words" } },
    ]);
    for (const part of ["iVBORw0KGgo=", `${file}#L1:2`, "Unsaved words"]) expect(where.heard()).toContain(part);
    await expect(codra.prompt(" ")).rejects.toThrow("The prompt is empty");
  });

  test("a session is listed, replayed and deleted, and is held by one program at a time", async () => {
    const where = await scene([READ, { text: "It says one." }]);
    const first = await start(where);
    await first.prompt("What is in it?");
    await first.agent.request("session/new", first.place);
    const sessionId = await first.id();
    const second = await start(where);
    await expect(second.load(sessionId)).rejects.toThrow("open in another program");
    await first.end();
    expect(readdirSync(join(where.home, ".compa/codra/sessions"))).toEqual([sessionId]);
    const { sessions } = await second.agent.request("session/list", { cwd: where.workspace });
    expect(sessions).toMatchObject([{ sessionId, title: "What is in it?" }]);

    const elsewhere = second.agent.request("session/resume", { sessionId, cwd: where.home });
    await expect(elsewhere).rejects.toThrow(`belongs to ${where.workspace}`);
    await second.load(sessionId);
    expect(second.updates.map((update) => update.sessionUpdate)).toEqual([
      ...["user_message_chunk", "tool_call", "agent_message_chunk", "session_info_update"],
    ]);
    await second.prompt("And now?");
    expect(where.heard()).toMatch(/What is in it.*It says one.*And now/);
    await second.agent.request("session/delete", { sessionId });
    expect(readdirSync(join(where.home, ".compa/codra/sessions"))).toEqual([]);
  });

  test("a session that a newer version stored, a damaged one and a path as an id are refused in words", async () => {
    const where = await scene([]);
    const codra = await start(where);
    await codra.prompt();
    const sessionId = await codra.id();
    await codra.agent.request("session/close", { sessionId });
    const folder = join(where.home, ".compa/codra/sessions", sessionId);
    writeFileSync(join(folder, "run.db"), "Not a database, and long enough to be read as one. ".repeat(20));
    await expect(codra.load(sessionId)).rejects.toThrow("Start a new one");
    writeFileSync(join(folder, "about.json"), JSON.stringify({ version: 2, workspace: where.workspace }));
    await expect(codra.load(sessionId)).rejects.toThrow("A newer Code Compa");
    await expect(codra.load("../..")).rejects.toThrow("no such session");
    expect(existsSync(join(folder, "run.db"))).toBe(true);
  });

  test("a model's error ends the turn in words, and the next prompt goes on under the plan", async () => {
    const where = await scene([
      plan(),
      { status: 401, body: { error: { message: `Bad key ${KEY}` } } },
      write("b.txt", "b"),
    ]);
    const codra = await start(where);
    await expect(codra.prompt()).rejects.toThrow("Bad key [key hidden]");
    await codra.prompt("Go on");
    expect(codra.kinds()).toEqual(["switch_mode", "edit"]);
  });

  test("with no model, a new session fails with how to set one up", async () => {
    const where = await scene([]);
    const codra = await start({ ...where, env: { HOME: where.home, COMPA_HOME: where.env.COMPA_HOME } });
    await expect(codra.id()).rejects.toThrow("No model is set up");
  });
});
