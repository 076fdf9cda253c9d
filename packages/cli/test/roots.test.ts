import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { newComputer } from "../../../e2e/support/computer.ts";

test("roots are added by a relative path, listed, and removed even once the folder is gone", async () => {
  const { compa, json, startBridge, home } = newComputer();
  await startBridge("--port", "0");
  const folder = `${realpathSync(home)}/code`;
  expect(await compa("roots", "add", "../code")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not a folder"),
  });
  mkdirSync(folder);
  expect(await json("roots", "add", "../code/")).toEqual({ folder });
  expect(await json("roots")).toEqual([{ folder }]);
  rmSync(folder, { recursive: true });
  await json("roots", "remove", folder);
  expect(await compa("roots", "remove", folder)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not a root"),
  });
});
