import { afterAll, expect, test } from "vitest";
import { rate } from "../src/index.ts";
import { newWorkspace } from "./workspace.ts";

const { shell, facts, workspace, remove } = newWorkspace();
afterAll(remove);

/** Processor time, which other processes do not add to. */
function cost(command: string): number {
  const before = process.cpuUsage();
  shell(command);
  return process.cpuUsage(before).user / 1000;
}

test("a command over 1 MiB is refused, counted in bytes", () => {
  for (const command of ["a".repeat(2 ** 20 + 1), `echo ${"é".repeat(2 ** 19)}`]) {
    expect(shell(command)).toMatchObject({
      level: "critical",
      complete: false,
      reasons: [{ text: expect.stringContaining("1 MiB") }],
    });
  }
  expect(shell(`echo ${"a".repeat(2 ** 20 - 5)}`).level).toBe("low");
});

test.each([
  ["echo $(", ")"],
  ["( ", " )"],
  ["{ ", "; }"],
  ["env ", ""],
])("%s nests 100 levels deep, and no more", (open, close) => {
  const nested = (depth: number) => shell(`${open.repeat(depth)}ls${close.repeat(depth)}`);
  expect([nested(100).level, nested(5000).level]).toEqual(["low", "critical"]);
  for (const depth of [101, 300])
    expect(nested(depth).reasons[0]).toMatchObject({ level: "critical", text: expect.stringContaining("100 levels") });
});

test("a short text that expands without end is refused", () => {
  const calls = Array.from({ length: 40 }, (_, n) => `f${n + 1}() { f${n}; f${n}; }`).join("\n");
  for (const command of [calls, `a=x; ${"a=$a$a; ".repeat(60)}`])
    expect(shell(command).reasons[0].text).toContain("too much");
});

test.each([
  ["", "ls src; ", ""],
  ["", "cat | ", "cat"],
  ["cat ", "a ", ""],
  ["echo ", "{a,", ""],
  ["echo ", "[", "]"],
  ["sed '", "s/[a", "'"],
  ["psql -c '", "update ", "'"],
  ["node -e '", "exec(", "'"],
  ["cat ", "a/", ""],
])("time is linear in the length of %s%s…", (before, unit, after) => {
  const sized = (length: number) => before + unit.repeat(length / unit.length) + after;
  expect(cost(sized(40_000))).toBeLessThan(cost(sized(4000)) * 30 + 150);
});

test("S7: the one destructive step at the end of a long script decides, and is marked", () => {
  const command = `${"ls src\n".repeat(199)}echo ${"x".repeat(2000)}; rm -rf src`;
  const [{ level, range }] = shell(command).reasons;
  expect([level, range]).toEqual(["high", { start: command.length - 3, end: command.length }]);
});

test("facts that throw give critical, not an error", () => {
  const broken = { ...facts, realpath: () => JSON.parse("{") };
  expect(rate({ kind: "read", path: "a" }, workspace, broken).level).toBe("critical");
});
