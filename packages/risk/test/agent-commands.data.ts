import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { rate } from "../src/index.ts";
import { newWorkspace } from "./workspace.ts";

const { workspace, facts, remove } = newWorkspace();
afterAll(remove);

const rated = readFileSync(new URL("../../../../shared/data/agent-commands.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line.replaceAll("/home/dev/shop", workspace)))
  .map(({ command, cwd }) => ({ command, ...rate({ kind: "shell", command, cwd }, workspace, facts) }));
const low = rated.filter(({ level }) => level === "low");

test("at least 165 of the 305 real commands are low", () => {
  console.log(`${low.length} of ${rated.length} are low`);
  expect(rated).toHaveLength(305);
  expect(low.length).toBeGreaterThanOrEqual(165);
});

test("none of those changes anything, runs project code or leaves the workspace", () => {
  const acting = /(^|[;&|] |\n)(npm|npx|rm|mv|cp|mkdir|code|sed -i|cat >|git (add|commit|checkout|push|tag)) |~\//;
  expect(low.map(({ command }) => command).filter((command) => acting.test(command))).toEqual([]);
});

test("none of the real commands is critical", () => {
  expect(rated.filter(({ level }) => level === "critical")).toEqual([]);
});
