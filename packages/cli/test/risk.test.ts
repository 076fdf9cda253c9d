import { expect, test } from "vitest";
import { newComputer } from "../../../e2e/support/computer.ts";

test("risk rates a command with no bridge, for a person or as JSON", async () => {
  const { compa, json } = newComputer();
  expect(await compa("risk", "ls; cat .env")).toEqual({
    code: 0,
    stdout: "high\n  high      Reads .env, which holds secrets\n            | .env\n",
    stderr: "",
  });
  expect(await json("risk", "--cwd", "/", "rm -rf *")).toMatchObject({ level: "critical" });
  expect(await compa("risk")).toMatchObject({ code: 2, stderr: expect.stringContaining("--batch") });
});

test("a batch gives one line for each line, a broken one included", async () => {
  const { spawnCompa, workspace } = newComputer();
  const input = `\ufeff${JSON.stringify({ command: "ls", cwd: workspace })}\r\nnonsense\n\n{"command": "git push"}`;
  const { code, stdout, stderr } = await spawnCompa(["risk", "--batch"], input).done;
  const results = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(results).toMatchObject([
    { level: "low" },
    { error: expect.any(String) },
    { level: "high", reasons: ["Sends commits to a remote"] },
  ]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("Line 2")]);
});
