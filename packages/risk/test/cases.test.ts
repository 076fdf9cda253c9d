import { afterAll, expect, onTestFinished, test } from "vitest";
import { rank } from "../src/rating.ts";
import { casesIn, newWorkspace } from "./workspace.ts";

const { shell, remove } = newWorkspace();
afterAll(remove);

test.each([
  "sample.jsonl",
  "reading.txt",
  "changing.txt",
  "later.txt",
  "daily.txt",
  "disguised.txt",
  "wider.txt",
  "everyday.txt",
  "kinds.txt",
  "rare.txt",
])("every command of %s is within its levels", (name) => {
  const cases = casesIn(name);
  const missed = cases.flatMap(({ command, min, max }) => {
    const { level, reasons } = shell(command);
    const fits = rank(level) >= rank(min) && rank(level) <= rank(max) && !reasons[0].text.startsWith("Could not");
    return fits ? [] : [`${command} => ${level}, not ${min}: ${reasons[0].text}`];
  });
  expect(cases.length).toBeGreaterThan(49);
  expect(missed).toEqual([]);
});

test("listing remotes is low only while no address holds a secret", () => {
  const own = newWorkspace();
  onTestFinished(own.remove);
  own.git("remote", "add", "origin", "https://ann@example.com/shop.git");
  expect(own.shell("git remote -v").level).toBe("low");
  own.git("remote", "set-url", "origin", "https://ann:hunter2@example.com/shop.git");
  expect(own.shell("git remote -v").level).toBe("medium");
  expect(own.shell("git status").level).toBe("low");
});
