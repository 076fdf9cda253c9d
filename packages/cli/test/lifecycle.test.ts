import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../../package.json";
import { claudePayload } from "../../bridge/test/harness.ts";
import { idleComputer, OLD_VERSION, runningComputer, upgradedComputer } from "./running.ts";

test("status follows the bridge, and stop returns only once its process is gone", async () => {
  const { compa, json, bridge } = await runningComputer();
  expect(await json("status")).toMatchObject({ running: true, pid: bridge.child.pid, port: bridge.port, version });
  expect((await compa("stop")).code).toBe(0);
  expect(bridge.child.exitCode).toBe(0);
  expect(await json("status")).toMatchObject({ running: false, pid: null, port: null, version: null });
  expect(await compa("stop")).toMatchObject({ code: 0, stdout: "The bridge was not running.\n" });
});

test("the token that is printed opens CompanionService", async () => {
  const { compa, inbox, bridge } = await runningComputer();
  const asking = compa("ask", "--command", "ls");
  const response = await fetch(`http://127.0.0.1:${bridge.port}/codecompa.v1.CompanionService/RespondToIntervention`, {
    method: "POST",
    headers: { authorization: `Bearer ${(await compa("token")).stdout.trim()}`, "content-type": "application/json" },
    body: JSON.stringify({ eventId: (await inbox(1))[0].id, selectedOptionId: "allow" }),
  });
  expect(await response.json()).toEqual({ success: true });
  expect((await asking).code).toBe(0);
});

test("a bridge that cannot start says why through the command that started it", async () => {
  const { compa, home } = idleComputer();
  mkdirSync(join(home, ".compa", "journal.db"), { recursive: true });
  expect(await compa("restart")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/did not start\. .*(database|journal)/is),
  });
});

test("S17: after an upgrade the old bridge serves on, both versions are reported, and a restart keeps the request", async () => {
  const { compa, json, inbox, hook } = await upgradedComputer();
  const waiting = hook(claudePayload("permission-request-bash"));
  const [request] = await inbox(1);
  const { stderr, code } = await compa("inbox");
  expect(code).toBe(0);
  expect(stderr).toMatch(new RegExp(`${OLD_VERSION}.*${version}.*"compa restart"`, "s"));
  expect(await json("status")).toMatchObject({ version: OLD_VERSION });

  await compa("restart");
  expect(await compa("answer", request.id, "allow")).toMatchObject({ code: 0, stderr: "" });
  expect((await waiting.done).stdout).toContain('"behavior":"allow"');
});

test("wrong arguments exit 2 with a message on stderr alone", async () => {
  const { compa } = idleComputer();
  const calls = [
    "stauts",
    "ask",
    "ask --command a --question b",
    "ask --command a --timeout soon",
    "bridge --port 70000",
    "away maybe",
    "pair --scope root",
    "answer x",
  ];
  for (const result of await Promise.all(calls.map((call) => compa(...call.split(" "))))) {
    expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(/--help|--question/) });
  }
  expect(await compa("--version")).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
});

test("a hook with wrong arguments exits 0 and gives no opinion", async () => {
  const { compa } = idleComputer();
  for (const args of [[], ["--help"], ["claude-code", "extra"], ["nobody"]]) {
    expect(await compa("hook", ...args)).toMatchObject({ code: 0, stdout: "" });
  }
});
