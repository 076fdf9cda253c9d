// One suite over every adapter. A driver in contracts/ plays its agent, and the agent's capabilities say what must hold.
import { randomUUID } from "node:crypto";
import { Effect, State } from "@compa/proto/request";
import { Delivery, Progress, SessionState } from "@compa/proto/session";
import { Code } from "@connectrpc/connect";
import { describe, expect, test, vi } from "vitest";
import { AGENTS } from "../src/agents/agents.ts";
import { CRITICAL, guardRig } from "./guard-rig.ts";
import { startTestBridge } from "./harness.ts";

const PATIENCE = { timeout: 10_000, interval: 10 };
const eventually = (read) => expect.poll(read, PATIENCE);

/** An agent in the middle of a turn. A missing driver fails every test of its agent. */
async function play({ name, capabilities }, { away }) {
  const { default: makeDriver } = await import(`./contracts/${name}.ts`);
  const bridge = await startTestBridge();
  const driver = await makeDriver(bridge);
  const session = async () => (await bridge.sessions()).find(({ agent }) => agent === name);
  const items = async (kind) => (await bridge.timeline((await session()).id)).filter((item) => item.kind.case === kind);
  if (capabilities.timeline) {
    await driver.prompt("Fix the prices");
    await eventually(session).toMatchObject({ state: SessionState.WORKING });
  }
  await bridge.owner.inbox.setAway({ away });

  async function onlyCard() {
    await eventually(() => bridge.pending()).toHaveLength(1);
    return (await bridge.pending())[0];
  }

  async function send(text) {
    return bridge.owner.sessions.sendFollowUp({ session: (await session()).id, text, key: randomUUID() });
  }

  return { bridge, driver, session, items, onlyCard, send };
}

const optionsWith = (card, effect) => card.options.filter((option) => option.effect === effect);

describe.each(AGENTS.filter((agent) => agent.adapter).map((agent) => [agent.name, agent]))("%s", (name, agent) => {
  const can = agent.capabilities;

  test("a command makes one card, which offers only what the agent honours", async () => {
    const { bridge, driver, session, onlyCard } = await play(agent, { away: true });
    const { verdict } = await driver.askShell("npm run deploy");
    verdict.catch(() => {});
    const card = await onlyCard();
    expect(card).toMatchObject({ agent: name, agentLabel: expect.any(String), session: (await session()).id });
    expect(card.action.kind).toMatchObject({ case: "shell", value: { command: "npm run deploy" } });
    expect(optionsWith(card, Effect.ALLOW).length > 0).toBe(Boolean(can.approve));
    expect(optionsWith(card, Effect.DENY).length > 0).toBe(Boolean(can.deny));
    expect((await session()).state).toBe(SessionState.WAITING);
    if (!can.approve) return;
    await bridge.answer(card, optionsWith(card, Effect.ALLOW)[0].id);
    expect((await verdict).effect).toBe("allow");
    expect(await bridge.pending()).toEqual([]);
  });

  if (can.deny) {
    test("a denial reaches the agent, and shows in the timeline once", async () => {
      const { bridge, driver, items, onlyCard } = await play(agent, { away: true });
      const { verdict } = await driver.askShell("npm run deploy");
      const card = await onlyCard();
      await bridge.answer(card, optionsWith(card, Effect.DENY)[0].id, { text: "Not on a Friday" });
      const { effect, note } = await verdict;
      expect(effect).toBe("deny");
      if (note !== undefined) expect(note).toContain("Not on a Friday");
      expect((await items("request")).map(({ kind }) => kind.value.request.status.state)).toEqual([State.ANSWERED]);
    });
  }

  test("an unknown event changes nothing, and an unknown tool gets the generic card", async () => {
    const { bridge, driver, onlyCard } = await play(agent, { away: true });
    await driver.unknownEvent();
    expect(await bridge.pending()).toEqual([]);
    (await driver.askUnknownTool()).verdict.catch(() => {});
    expect((await onlyCard()).action.kind.case).toBe("tool");
    expect((await bridge.owner.bridge.getDiagnostics({})).problems).toEqual([]);
  });

  if (can.guard) {
    test("at the desk, a deny rule holds and is recorded, and a critical command and a pause each make a card", async () => {
      const { bridge, driver } = await play(agent, { away: false });
      const { rule, pause, held, decisions } = guardRig(bridge);
      // The point before the agent's own policy, where that is not the one at which it asks.
      const attempt = driver.gateShell ?? driver.askShell;
      await rule("DENY", "npm publish *");
      expect(await (await attempt("npm publish --tag next")).verdict).toMatchObject({
        effect: "deny",
        note: expect.stringContaining("npm publish *"),
      });
      expect((await decisions())[0].status.answer.by.ruleId).not.toBe("");

      for (const [command, because] of [
        [CRITICAL, "critical"],
        ["ls", "paused"],
      ]) {
        await pause(because === "paused");
        const { verdict } = await attempt(command);
        await bridge.answer(await held(because), "deny");
        expect((await verdict).effect).toBe("deny");
      }
    });
  }

  if (can.question) {
    test("a question is answered with the choice that was made", async () => {
      const { bridge, driver, onlyCard } = await play(agent, { away: true });
      const { verdict } = await driver.askQuestion("Which database?", ["SQLite", "Postgres"]);
      await bridge.answer(await onlyCard(), "Postgres");
      expect((await verdict).replies).toEqual(["Postgres"]);
    });
  }

  if (!can.timeline) return;

  test("a turn shows each thing once, makes no card, and is announced when it ends", async () => {
    const { bridge, driver, session, items } = await play(agent, { away: false });
    const reports = (kind) => !driver.lacks?.includes(kind);
    const texts = async (kind) => (await items(kind)).map(({ text }) => text);
    await driver.tool("npm test");
    await driver.endTurn("Shall I go on?");
    await eventually(session).toMatchObject({ state: SessionState.DONE, announcement: { at: expect.any(Number) } });
    await eventually(async () => (await items("tool")).map(({ kind }) => kind.value)).toMatchObject([
      { title: "npm test", progress: Progress.DONE },
    ]);
    expect(await texts("prompt")).toEqual(reports("prompt") ? ["Fix the prices"] : []);
    expect(await texts("reply")).toEqual(reports("reply") ? ["Shall I go on?"] : []);
    if (reports("reply")) expect((await session()).announcement.text).toBe("Shall I go on?");
    // What an agent never reports must be owned up to in the table.
    if (driver.lacks) expect(can.timeline).toBeTypeOf("string");
    expect(await bridge.pending()).toEqual([]);
  });

  test(
    can.followUp ? "a follow-up is queued, and then delivered once" : "a follow-up is refused, not queued",
    async () => {
      const { driver, items, send } = await play(agent, { away: true });
      const deliveries = async () => (await items("followUp")).map(({ kind }) => kind.value.delivery);
      if (!can.followUp) return expect(send("Yes, go on")).rejects.toMatchObject({ code: Code.FailedPrecondition });
      await vi.waitFor(() => send("Yes, go on"), PATIENCE);
      expect(await driver.followUp()).toContain("Yes, go on");
      await eventually(deliveries).toEqual([Delivery.DELIVERED]);
    },
  );

  test(can.interrupt ? "an interrupt reaches the agent" : "an interrupt is refused", async () => {
    const { bridge, driver, session } = await play(agent, { away: false });
    const interrupting = bridge.owner.sessions.interrupt({ session: (await session()).id });
    if (!can.interrupt) return expect(interrupting).rejects.toMatchObject({ code: Code.FailedPrecondition });
    await interrupting;
    await expect(driver.awaitInterrupt().then(() => "reached")).resolves.toBe("reached");
  });
});
