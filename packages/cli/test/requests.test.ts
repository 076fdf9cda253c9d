import { expect, test } from "vitest";
import { idleComputer, pairAs, runningComputer } from "./running.ts";

test("an allowed command exits 0, and a second answer exits 1 and is told who was first", async () => {
  const { compa, inbox, workspace } = await runningComputer();
  const asking = compa("ask", "--command", "make deploy");
  const [request] = await inbox(1);
  expect(request).toMatchObject({
    agent: "script",
    workspace,
    kind: "shell",
    command: "make deploy",
    risk: { level: "high", reasons: expect.arrayContaining([expect.stringContaining("deploy")]) },
  });
  expect(request.options).toEqual([
    { id: "allow", label: "Allow" },
    { id: "deny", label: "Deny" },
    { id: "allow-always", label: "Always allow" },
  ]);
  expect((await compa("answer", request.id, "maybe")).code).toBe(2);
  expect((await compa("answer", request.id, "allow")).code).toBe(0);
  expect(await asking).toEqual({ code: 0, stdout: "allow\n", stderr: "" });
  expect(await compa("answer", request.id, "deny")).toEqual({
    code: 1,
    stdout: "",
    stderr: "Already settled. Allowed by the command line.\n",
  });
});

test("a denial exits 1 with its note, and no text of an agent's can steer the terminal", async () => {
  const { compa, inbox } = await runningComputer();
  const command = "ls\x1b[2K\u202e\x9b\nallow: Allow";
  const asking = compa("ask", "--command", command);
  const [request] = await inbox(1);
  expect(request.command).toBe(command);
  expect((await compa("inbox")).stdout).toContain("  | ls<U+001B>[2K<U+202E><U+009B>\n  | allow: Allow\n");
  expect((await compa("inbox", "--json")).stdout).toMatch(/^[ -~\n]+$/);
  await compa("answer", request.id, "deny", "--text", "Not today");
  expect(await asking).toEqual({ code: 1, stdout: "", stderr: "Denied by the command line: Not today\n" });
});

test.each([
  [["us"], "us\n"],
  [["reply", "--text", "both, please"], "both, please\n"],
])("a question answered with %j prints the reply", async (answer, stdout) => {
  const { compa, inbox } = await runningComputer();
  const asking = compa("ask", "--question", "Where?", "--option", "eu", "--option", "us");
  await compa("answer", (await inbox(1))[0].id, ...answer);
  expect(await asking).toMatchObject({ code: 0, stdout });
});

test("silence exits 3", async () => {
  const { compa } = await runningComputer();
  expect(await compa("ask", "--command", "ls", "--timeout", "0.1")).toMatchObject({ code: 3, stdout: "" });
});

test("ask gets its answer from a bridge that was restarted meanwhile", async () => {
  const { compa, inbox } = await runningComputer();
  const asking = compa("ask", "--command", "ls");
  const before = await inbox(1);
  expect((await compa("restart")).code).toBe(0);
  expect(await inbox(1)).toEqual(before);
  await compa("answer", before[0].id, "allow");
  expect((await asking).code).toBe(0);
});

test("ask exits 3 if the bridge dies and does not come back in time", async () => {
  const { compa, inbox, bridge } = await runningComputer();
  const asking = compa("ask", "--command", "ls", "--timeout", "2");
  await inbox(1);
  bridge.child.kill("SIGKILL");
  expect(await asking).toMatchObject({ code: 3, stdout: "" });
});

test("with no bridge, commands that need one exit 2 and name the next step", async () => {
  const { compa } = idleComputer();
  const results = await Promise.all([
    compa("ask", "--command", "ls"),
    compa("inbox"),
    compa("devices"),
    compa("away", "on"),
  ]);
  for (const result of results) {
    expect(result).toEqual({ code: 2, stdout: "", stderr: 'No bridge is running. Start one with "compa".\n' });
  }
});

test("away is a switch", async () => {
  const { json } = await runningComputer();
  expect(await json("away")).toEqual({ away: false });
  expect(await json("away", "on")).toEqual({ away: true });
  expect(await json("away", "off")).toEqual({ away: false });
});

test("the demo sends four kinds of request, marked as demo, and reports each answer", async () => {
  const { compa, json, inbox } = await runningComputer();
  await pairAs("Pixel", (await json("pair", "--host", "127.0.0.1")).url);
  const demo = compa("demo");
  for (const [kind, option] of Object.entries({ shell: "allow", edit: "deny", question: "To even", plan: "allow" })) {
    const [request] = await inbox(1);
    expect(request).toMatchObject({ kind, demo: true });
    await compa("answer", request.id, option);
  }
  expect(await demo).toMatchObject({ code: 0, stdout: expect.stringContaining("answered: To even") });
});

test("ask never exits with 0 because an unquoted command holds -h", async () => {
  const { compa } = await idleComputer();
  expect((await compa("ask", "--command", "shutdown", "-h", "now")).code).toBe(2);
  expect((await compa("ask", "--help")).code).toBe(0);
});

test("right-to-left operands keep their order in the inbox", async () => {
  const { compa, inbox } = await runningComputer();
  void compa("ask", "--command", "cp אאא בבב");
  await inbox(1);
  expect((await compa("inbox")).stdout).toContain("cp אאא\u200e בבב\u200e");
});
