import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { attachedComputer } from "./attached.ts";

test("compa log shows each decision with secrets masked, as text, JSON and CSV, and verifies with no bridge", async () => {
  const { bridge, compa, json } = await attachedComputer();
  expect(await json("log")).toEqual([]);
  for (const [command, option, text] of [
    ["API_TOKEN=hunter2hunter2 make deploy", "allow", ""],
    ['=cmd|"/c calc"\u001b[2J', "deny", "+1, use\nthe script"],
  ]) {
    const { request, settled } = await bridge.ask(command);
    await bridge.answer(request, option, { text });
    await settled;
  }
  await bridge.stop();

  const [records, text, csv, verified] = await Promise.all([
    json("log"),
    compa("log"),
    compa("log", "--csv"),
    compa("log", "verify"),
  ]);
  expect(records).toMatchObject([
    { number: 1, decision: "allow", by: "the command line", command: "API_TOKEN=[hidden] make deploy" },
    { number: 2, decision: "deny", note: "+1, use\nthe script", risk: { level: "medium" } },
  ]);
  expect(text.stdout).toContain("Allowed by the command line.");
  expect(csv.stdout).toContain(`"'=cmd|""/c calc""<U+001B>[2J"`);
  expect(csv.stdout).toContain(`"'+1, use\nthe script"`);
  for (const output of [JSON.stringify(records), text.stdout, csv.stdout]) {
    expect(output).not.toContain("hunter2");
    expect(output).not.toContain("\u001b");
  }
  expect(verified).toMatchObject({ code: 0, stdout: expect.stringContaining(records[1].hash) });

  writeFileSync(bridge.home.auditHead, `3 ${records[1].hash}\n`);
  expect(await compa("log", "verify")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Decision 3 was removed"),
  });
});
