import { afterAll, expect, test } from "vitest";
import { rank } from "../src/rating.ts";
import { casesIn, newWorkspace } from "./workspace.ts";

const { shell, remove } = newWorkspace();
afterAll(remove);

test.each(["sample.jsonl", "reading.txt", "changing.txt", "later.txt"])(
  "every command of %s is within its levels",
  (name) => {
    const cases = casesIn(name);
    const missed = cases.flatMap(({ command, min, max }) => {
      const { level, reasons } = shell(command);
      const fits = rank(level) >= rank(min) && rank(level) <= rank(max) && !reasons[0].text.startsWith("Could not");
      return fits ? [] : [`${command} => ${level}, not ${min}: ${reasons[0].text}`];
    });
    expect(cases.length).toBeGreaterThan(49);
    expect(missed).toEqual([]);
  },
);
