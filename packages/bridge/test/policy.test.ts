import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Level } from "@compa/proto/request";
import { describe, expect, test } from "vitest";
import { claudeAgent } from "./claude-agent.ts";
import { pairPhone } from "./devices-rig.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

const optionIds = (request) => request.options.map(({ id }) => id);

async function askClaude(agent, command, more = {}) {
  return agent.hook("permission-request-bash", { tool_input: { command, ...more } });
}

describe("risk on a card", () => {
  test("S7: comes from the whole command, and marks the step that it is about", async () => {
    const bridge = await startTestBridge();
    const command = `${"echo step\n".repeat(199)}${"echo padding; ".repeat(143)}git push --force origin main`;
    const { risk } = (await bridge.ask(command)).request;
    expect(risk.level).toBeGreaterThanOrEqual(Level.HIGH);
    expect(command.slice(risk.reasons[0].start, risk.reasons[0].end)).toBe("git push --force origin main");
  });

  test("a long script is rated aside, so a later request does not wait for it, and is never called harmless unread", async () => {
    const bridge = await startTestBridge();
    await bridge.ask("make warm");
    const long = bridge.ask(`${"echo padding\n".repeat(20_000)}rm -rf /`);
    const short = await bridge.ask("make short");
    expect((await long).request.createdAt).toBeGreaterThan(short.request.createdAt);
    expect((await long).request.risk.level).toBe(Level.CRITICAL);
  });

  test("file counts follow the card, reach a phone, and last through a restart", async () => {
    const bridge = await startTestBridge();
    const workspace = scratchFolder();
    mkdirSync(join(workspace, "legacy"));
    for (const name of ["a", "b"]) writeFileSync(join(workspace, "legacy", name), name);
    const phone = await pairPhone(bridge);
    const { request } = await bridge.ask("rm -rf legacy", { workspace });
    const { inbox } = await phone.until((view) => view.inbox.pending[0]?.details);
    expect(inbox.pending[0].details.reasons[0]).toBe("Deletes legacy: 2 files, 2 not in git");
    await bridge.restart();
    expect((await bridge.pending())[0].details).toEqual(inbox.pending[0].details);
    expect((await bridge.answer(request, "deny")).accepted).toBe(true);
  });

  test("every path of an edit counts", async () => {
    const bridge = await startTestBridge();
    const action = { edit: { path: "src/a.js", otherPaths: [".git/hooks/pre-commit"] } };
    const { request } = await bridge.ask("", { action });
    expect(request.risk.level).toBeGreaterThanOrEqual(Level.HIGH);
    expect(optionIds(request)).toEqual(["allow", "deny"]);
  });

  test("a question has none", async () => {
    const bridge = await startTestBridge();
    const { request } = await bridge.ask("", { action: { question: { items: [{ text: "Which?" }] } } });
    expect(request.risk).toBeUndefined();
  });
});

describe("a rule made on a card", () => {
  test("is shown first, reaches the agent as a plain allow, and then answers with no card", async () => {
    const bridge = await startTestBridge();
    const agent = claudeAgent(bridge);
    const first = await askClaude(agent, "npm run build");
    expect(first.request.options.find(({ id }) => id === "allow-always").detail).toContain("npm run build");
    await bridge.restart();
    await bridge.answer(first.request, "allow-always");
    expect(JSON.parse(await first.output).hookSpecificOutput.decision).toEqual({ behavior: "allow" });
    const stored = async () => (await bridge.owner.inbox.getRequest({ id: first.request.id })).request.status;
    await expect.poll(stored).toMatchObject({ delivered: true, answer: { optionId: "allow-always" } });

    const second = await askClaude(claudeAgent(bridge, { session: "another" }), "npm run build");
    expect(await second.output).toContain('"allow"');
    const [decision] = (await bridge.owner.inbox.listDecisions({})).requests;
    expect(decision.status.answer.by.name).toMatch(/^the rule .*npm run build/);
    expect(decision.status.settledAt).toBe(decision.createdAt);
  });

  test("for a session covers no other session, no action with a note, and nothing during a pause", async () => {
    const bridge = await startTestBridge();
    const agent = claudeAgent(bridge);
    await bridge.answer((await askClaude(agent, "npm run build")).request, "allow-session");
    expect(await (await askClaude(agent, "npm run build")).output).toContain('"allow"');
    await askClaude(claudeAgent(bridge, { session: "another" }), "npm run build");
    await askClaude(agent, "npm run build", { dangerouslyDisableSandbox: true });
    await bridge.owner.inbox.setPaused({ paused: true });
    await askClaude(agent, "npm run build");
    expect(await bridge.pending()).toHaveLength(3);
  });

  test("is not made by an answer that comes too late, or by a device that may only answer", async () => {
    const bridge = await startTestBridge();
    const { connection } = await pairPhone(bridge, { scope: 2 });
    const { request } = await bridge.ask("npm run build");
    await expect(connection.answer(request, { optionId: "allow-always" })).rejects.toThrow(/one-time answers/);
    await bridge.answer(request, "deny");
    expect((await bridge.answer(request, "allow-always")).accepted).toBe(false);
    await bridge.ask("npm run build");
    expect(await bridge.pending()).toHaveLength(1);
  });
});
