import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSqlite } from "@compa/local/sqlite";
import { describe, expect, test } from "vitest";
import { readDecisions, verifyDecisions } from "../src/audit/reader.ts";
import { claudeAgent } from "./claude-agent.ts";
import { startTestBridge } from "./harness.ts";

async function decide(bridge, command, option = "allow") {
  const { request, settled } = await bridge.ask(command);
  await bridge.answer(request, option);
  await settled;
}

async function threeDecisions() {
  const bridge = await startTestBridge();
  for (const command of ["make one", "make two", "make three"]) await decide(bridge, command, "deny");
  return bridge;
}

async function onDatabase(bridge, sql) {
  await bridge.stop();
  const database = await openSqlite(bridge.home.journal);
  database.exec(sql);
  database.close();
}

async function decisions(home) {
  const all = [];
  for await (const decision of readDecisions(home)) all.push(decision);
  return all;
}

const problems = async (bridge) => (await verifyDecisions(bridge.home)).problems.join("\n");
const entryOf = (number, column) =>
  `(SELECT ${column} FROM requests JOIN decisions ON id = request WHERE number = ${number})`;
const rewrite = (number, column, from, to) =>
  `UPDATE entries SET body = CAST(replace(CAST(body AS TEXT), '${from}', '${to}') AS BLOB) WHERE sequence = ${entryOf(number, column)}`;
const REMOVE_LAST = `DELETE FROM entries WHERE sequence >= ${entryOf(3, "opened")};
  DELETE FROM requests WHERE opened = ${entryOf(3, "opened")}; DELETE FROM decisions WHERE number = 3`;

describe("the chain of decisions", () => {
  test("holds what was shown, who decided and when, across a restart", async () => {
    const bridge = await threeDecisions();
    await bridge.restart();
    await decide(bridge, "git push --force origin main");
    const { number, request } = (await decisions(bridge.home)).at(-1);
    expect(number).toBe(4);
    expect(request.risk.reasons[0].text).toMatch(/history of origin\/main/);
    expect(request.status).toMatchObject({ answer: { optionId: "allow", by: { name: "the command line" } } });
    expect(request.status.settledAt).toBeGreaterThanOrEqual(request.createdAt);
    expect(await verifyDecisions(bridge.home)).toMatchObject({ head: { number: 4 }, problems: [] });
  });

  test.each([
    ["the command that was shown", rewrite(2, "opened", "make two", "make 222"), /Decision 2 was changed/],
    ["who decided the last one", rewrite(3, "settled", "command line", "someone else"), /Decision 3 was changed/],
    ["the status that the app shows", rewrite(1, "latest", "command line", "someone else"), /Decision 1 was changed/],
    ["a decision in the middle", "DELETE FROM decisions WHERE number = 2", /Decision 2 was removed/],
    ["the first decision's request", `DELETE FROM requests WHERE opened = ${entryOf(1, "opened")}`, /Decision 1 was/],
    ["every trace of the last decision", REMOVE_LAST, /Decision 3 was removed/],
    [
      "all decisions",
      "DELETE FROM decisions; DELETE FROM requests; DELETE FROM entries",
      /Decisions 1 to 3 were removed/,
    ],
  ])("tampering with %s is found, and later decisions do not cover it up", async (_, sql, found) => {
    const bridge = await threeDecisions();
    await onDatabase(bridge, sql);
    expect(await problems(bridge)).toMatch(found);
    await bridge.restart();
    await decide(bridge, "make four");
    await decide(bridge, "make five");
    expect(await problems(bridge)).toMatch(found);
  });

  test("removing the head file along with the last decision is found too", async () => {
    const bridge = await threeDecisions();
    await onDatabase(bridge, REMOVE_LAST);
    rmSync(bridge.home.auditHead);
    expect(await problems(bridge)).toMatch(/audit.head is missing/);
    await bridge.restart();
    await decide(bridge, "make four");
    expect(await problems(bridge)).toMatch(/Decision 3 .* does not follow/);
  });

  test("a crash between the database and the head file is no tampering", async () => {
    const bridge = await threeDecisions();
    const head = readFileSync(bridge.home.auditHead);
    await decide(bridge, "make four");
    await bridge.stop();
    writeFileSync(bridge.home.auditHead, head);
    expect(await problems(bridge)).toBe("");
    await bridge.restart();
    await decide(bridge, "make five");
    expect(await verifyDecisions(bridge.home)).toMatchObject({ head: { number: 5 }, problems: [] });
  });

  test("retention deletes a session's timeline and leaves its decisions whole", async () => {
    const bridge = await startTestBridge();
    const agent = claudeAgent(bridge);
    const { request, output } = await agent.hook("permission-request-bash");
    await bridge.answer(request, "allow");
    await output;
    await agent.hook("stop", { hook_event_name: "SessionEnd" });
    bridge.advance(3 * 86_400_000);
    await bridge.owner.bridge.changeSetting({ name: "retention-days", value: "1" });
    await expect.poll(() => bridge.sessions()).toEqual([]);
    await expect.poll(() => bridge.timeline(agent.session).catch(() => [])).toEqual([]);
    expect(await verifyDecisions(bridge.home)).toMatchObject({ head: { number: 1 }, problems: [] });
  });

  test("a database of schema version 1 opens whole, and its decisions join the chain", async () => {
    const bridge = await startTestBridge();
    await bridge.stop();
    for (const file of [bridge.home.journal, bridge.home.auditHead]) rmSync(file);
    await onDatabase(bridge, readFileSync(join(import.meta.dirname, "stored/schema-1.sql"), "utf8"));
    await expect(verifyDecisions(bridge.home)).rejects.toThrow(/earlier release/);
    await bridge.restart();
    await decide(bridge, "make new");
    const commands = (await decisions(bridge.home)).map(({ request }) => request.action.kind.value.command);
    expect(commands).toEqual(["npm test", "git push --force", "make new"]);
    expect(await problems(bridge)).toBe("");
    const { requests } = await bridge.owner.inbox.listDecisions({});
    expect(requests[1].status).toMatchObject({ delivered: true, answer: { text: "Open a pull request" } });
  });
});
