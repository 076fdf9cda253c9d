import { expect, test } from "vitest";
import { newComputer } from "../../../e2e/support/computer.ts";
import { claudePayload } from "../../bridge/test/harness.ts";

const PERMISSION = claudePayload("permission-request-bash");
const NO_OPINION = { code: 0, stdout: "" };

test("S15: with no bridge, before its first run or after it stopped, the hook says nothing", async () => {
  const computer = newComputer();
  expect(await computer.hook(PERMISSION).done).toEqual({ ...NO_OPINION, stderr: "" });
  await computer.startBridge("--port", "0");
  await computer.compa("stop");
  expect(await computer.hook(PERMISSION).done).toEqual({ ...NO_OPINION, stderr: "" });
});

test("a bridge that is stuck gets no opinion out of the hook, and no card is left of it", async () => {
  const computer = newComputer();
  const { child } = await computer.startBridge("--port", "0");
  child.kill("SIGSTOP");
  expect(await computer.hook(PERMISSION).done).toMatchObject(NO_OPINION);
  child.kill("SIGCONT");
  await computer.inbox(0);
});

test("a bridge that hangs during a pause cannot let the action by: the hook gives up by itself, and asks", async () => {
  const computer = newComputer();
  const { child } = await computer.startBridge("--port", "0");
  expect(await computer.json("pause", "on")).toEqual({ paused: true });
  expect((await computer.compa("status")).stdout).toContain("compa pause off");
  const hook = computer.hook(claudePayload("pre-tool-use-read"));
  await expect
    .poll(async () => hook.child.exitCode === 0 || (await computer.json("status")).pending > 0, { timeout: 25_000 })
    .toBe(true);
  child.kill("SIGSTOP");
  expect(JSON.parse((await hook.done).stdout).hookSpecificOutput.permissionDecision).toBe("ask");
});

test("broken input and wrong arguments get no opinion, and say why on stderr", async () => {
  const computer = newComputer();
  await computer.startBridge("--port", "0");
  const huge = JSON.stringify({ ...PERMISSION, tool_input: { command: "x".repeat(17 * 2 ** 20) } });
  for (const [args, input, why] of [
    [["claude-code"], "", "is not JSON"],
    [["claude-code"], "null", "has no usable"],
    [["claude-code"], huge, "larger than 16 MiB"],
    [["nobody"], JSON.stringify(PERMISSION), "Unknown agent"],
    [[], JSON.stringify(PERMISSION), "Usage"],
  ]) {
    const result = await computer.spawnCompa(["hook", ...args], input).done;
    expect(result).toEqual({ ...NO_OPINION, stderr: expect.stringContaining(why) });
  }
  await computer.inbox(0);
});

test("ending the hook, as Esc at the desk does, takes its card away", async () => {
  const computer = newComputer();
  await computer.startBridge("--port", "0");
  const { child } = computer.spawnCompa(["hook", "claude-code"], `\uFEFF${JSON.stringify(PERMISSION)}\r\n`);
  const [{ id }] = await computer.inbox(1);
  child.kill("SIGTERM");
  await computer.inbox(0);
  expect((await computer.compa("answer", id, "allow")).code).toBe(1);
});
