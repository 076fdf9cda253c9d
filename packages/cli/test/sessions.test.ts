import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claudePayload } from "../../bridge/test/harness.ts";
import { attachedComputer } from "./attached.ts";
import { printed } from "./running.ts";

/** Plays Claude Code's hooks for one session, each a millisecond after the last. */
function claudeSession(bridge, session_id, environment = {}) {
  let startedAt = 0;
  return (name, changes = {}) => {
    startedAt = Math.max(startedAt + 1, Math.ceil(bridge.now()));
    return bridge.hook(claudePayload(name, { session_id, ...changes }), { environment, startedAt });
  };
}

test("sessions are listed with their state, and the start of an id names one only if it is unique", async () => {
  const { compa, json, bridge } = await attachedComputer();
  await claudeSession(bridge, "abc")("user-prompt-submit", { prompt: "Fix\x1b[2J it" });
  await claudeSession(bridge, "abc-2")("permission-request-bash");
  expect(await json("sessions")).toMatchObject([
    { id: "abc-2", agent: "claude-code", workspace: "/home/dev/shop", state: "waiting" },
    { id: "abc", state: "working", title: "Fix\x1b[2J it" },
  ]);
  const [list, exact, unique, ambiguous, unknown] = await Promise.all([
    compa("sessions"),
    ...["abc", "abc-", "ab", ""].map((id) => compa("sessions", "show", id)),
  ]);
  expect(list.stdout).toMatch(/^\/home\/dev\/shop\n {2}abc-2 {2}Waiting for you.*Working.*Fix<U\+001B>\[2J it\n$/s);
  expect(exact.stdout).toContain("abc  Working");
  expect(unique.stdout).toMatch(/abc-2 {2}Waiting.*Request .*Waiting for an answer/s);
  expect(ambiguous).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("abc-2, abc. Give more") });
  expect(unknown).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("There is no session") });
});

test("show prints every page of a timeline in order, marks cut text, and gives all of it with --full", async () => {
  const { compa, json, bridge } = await attachedComputer();
  const play = claudeSession(bridge, "long");
  const prompts = Array.from({ length: 120 }, (_, index) => `step ${index}`);
  for (const prompt of prompts) await play("user-prompt-submit", { prompt });
  const stdout = `\x1b]0;x\x07\n2030-01-01 00:00:00  Prompt\n${"é".repeat(150_000)}END`;
  await play("post-tool-use-bash", { tool_response: { stdout, stderr: "" } });

  const shown = (await compa("sessions", "show", "long")).stdout;
  expect(shown.match(/(?<=\| )step \d+/g)).toEqual(prompts);
  expect(shown).toContain("Tool (done): touch edited.txt\n  | <U+001B>]0;x<U+0007>\n  | 2030-01-01 00:00:00  Prompt\n");
  expect(shown).toMatch(/é\n {2}\(Cut from 150,0\d\d characters\. Add --full for all\.\)\n$/);
  const { items } = await json("sessions", "show", "long", "--full");
  expect(items).toHaveLength(121);
  expect(items.at(-1)).toMatchObject({ kind: "tool", text: stdout, cut: false });
});

test("S2: send says that a message is queued, waiting behind a request, delivered or refused", async () => {
  const { compa, bridge, home } = await attachedComputer();
  const path = join(home, "claude.sock");
  const server = createServer().listen(path);
  onTestFinished(() => void server.close());
  const environment = { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: "secret" };

  const busy = claudeSession(bridge, "busy", environment);
  await busy("user-prompt-submit");
  expect(await compa("send", "b", "Add a test")).toEqual({
    code: 0,
    stdout: "Queued until the turn ends.\n",
    stderr: "",
  });
  await busy("permission-request-bash");
  expect((await compa("send", "b", "And docs")).stdout).toMatch(/^Waiting behind a request\./);

  const idle = claudeSession(bridge, "idle", environment);
  await idle("user-prompt-submit");
  await idle("stop");
  const heard = once(server, "connection").then(([socket]) => printed(socket, /"content":".*"/));
  expect((await compa("send", "idle", "--", "--go on")).stdout).toBe("Delivered.\n");
  expect(await heard).toBe('"content":"--go on"');

  await idle("session-end");
  expect(await compa("send", "idle", "More")).toEqual({
    code: 2,
    stdout: "",
    stderr: "This session has ended. Start a new one at the computer.\n",
  });
});

test("interrupt stops a working session, and says why an idle one cannot be", async () => {
  const { compa, bridge } = await attachedComputer();
  const play = claudeSession(bridge, "s1");
  await play("user-prompt-submit");
  expect(await compa("interrupt", "s")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Stopping/) });
  expect(await bridge.session("s1")).toMatchObject({ stopping: true });
  await play("stop");
  expect(await compa("interrupt", "s")).toEqual({ code: 2, stdout: "", stderr: "The agent is not working.\n" });
});

test("a request with no options reads as waiting at the desk, and cannot be answered", async () => {
  const { compa, bridge } = await attachedComputer();
  const ask = { kind: "ask", key: "1", session: "s", workspace: "/shop", pid: process.pid, at: bridge.now() };
  const { request } = await bridge.hook({ ...ask, event: { type: "a.newer.dialog" } }, { agent: "opencode" });
  const { stdout } = await compa("inbox");
  expect(stdout).toContain("Waiting at the desk");
  expect(stdout).not.toContain("compa answer");
  expect(await compa("answer", request.id, "allow")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("desk"),
  });
});

test("a note with an allow is reported as not passed on", async () => {
  const { compa, bridge } = await attachedComputer();
  const { request } = await bridge.ask("ls");
  expect(await compa("answer", request.id, "allow", "--text", "but not src")).toEqual({
    code: 0,
    stdout: "Allowed by the command line.\n",
    stderr: expect.stringContaining("a note goes only with a denial"),
  });
});
