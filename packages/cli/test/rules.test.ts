import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { newComputer } from "../../../e2e/support/computer.ts";

test("rules are added, tested and removed with no bridge, even at the same moment", async () => {
  const { compa, json } = newComputer();
  const [added] = await Promise.all([
    json("rules", "add", "allow", "npm test *"),
    json("rules", "add", "deny", ".env", "--kind", "read", "--workspace", ".", "--for", "2h"),
  ]);
  expect(await json("rules")).toMatchObject([{ decision: "deny", until: expect.any(String) }, { id: added.id }]);
  const tests = await Promise.all(
    ["npm test", "cat .env", "npm test; ls"].map((command) => json("rules", "test", command)),
  );
  expect(tests.map(({ decision }) => decision)).toEqual(["allow", "deny", "ask"]);
  expect(await compa("rules", "remove", added.id)).toMatchObject({
    code: 0,
    stdout: "Removed: Allow `npm test *` in every workspace\n",
  });
  expect(await compa("rules", "remove", added.id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no rule"),
  });
});

test("the listing and the doctor say where a rules file is broken", async () => {
  const { compa, json } = newComputer();
  const { file } = await json("rules", "add", "allow", "make");
  writeFileSync(file, "rules:\n  - alow: make\n");
  const [listed, checked] = await Promise.all([compa("rules"), compa("doctor")]);
  expect(listed).toMatchObject({ code: 2, stderr: expect.stringContaining(`${file}, line 2`) });
  expect(checked.stdout).toContain(`${file}, line 2`);
});
