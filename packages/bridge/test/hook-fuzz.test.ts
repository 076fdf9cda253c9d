// Every adapter's hook payloads, mutated. The samples are the captured ones, and all that a contract's driver sends.
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AskService } from "@compa/proto/ask";
import { Effect } from "@compa/proto/request";
import { Code, createClient } from "@connectrpc/connect";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { mutatedJson } from "../../../fuzz/mutate.ts";
import { runs } from "../../../fuzz/runs.ts";
import { Adapters } from "../src/agents/adapters.ts";
import { AGENTS } from "../src/agents/agents.ts";
import { Log } from "../src/log.ts";
import { localTransport, startTestBridge } from "./harness.ts";
import { soon } from "./one-session.ts";

/** How any of the adapters says yes. */
const ALLOWS = /"(allow|approved?|auto_approve|approve-once|allow-once|once)"/;

function captured(name) {
  const folder = join(import.meta.dirname, "payloads", name === "mcp" ? "" : name);
  return readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .map((file) => JSON.parse(readFileSync(join(folder, file), "utf8")))
    .filter((payload) => payload.hook_event_name)
    .map((payload) => ({ agent: name, payload, environment: {} }));
}

/** Plays a turn, and returns the calls that reached the adapter. */
async function played(bridge, { name, capabilities: can }) {
  const spy = vi.spyOn(Adapters.prototype, "hook");
  const driver = await (await import(`./contracts/${name}.ts`)).default(bridge);
  const replies = () => spy.mock.settledResults.map(({ value }) => value?.stdout).join();
  const answered = [];
  async function answer(asking, effect) {
    (await asking).verdict.catch(() => {});
    await soon(() => bridge.pending()).toHaveLength(1);
    const [card] = await bridge.pending();
    const option = card.options.find((one) => one.effect === effect) ?? card.options[0];
    await bridge.answer(card, option.id);
    answered.push(card.id);
    return option.effect;
  }
  await driver.prompt?.("Fix the prices");
  await driver.tool?.("npm test");
  await (await driver.gateShell?.("ls"))?.verdict.catch(() => {});
  await driver.endTurn?.("Shall I go on?");
  await bridge.owner.inbox.setAway({ away: true });
  // Codex's daemon takes its answers, and no hook does.
  if ((await answer(driver.askShell("npm run deploy"), Effect.ALLOW)) === Effect.ALLOW && name !== "codex")
    await soon(replies).toMatch(ALLOWS);
  if (can.question) await answer(driver.askQuestion("Which database?", ["SQLite", "Postgres"]));
  const calls = spy.mock.calls.map(([agent, { event, payload, environment }]) => ({
    agent: event ? `${agent}:${event}` : agent,
    payload,
    environment,
  }));
  spy.mockRestore();
  return { calls, answered, session: driver.session };
}

test.each(AGENTS.filter(({ adapter }) => adapter).map((agent) => [agent.name, agent]))(
  "%s: a mutated payload is taken or refused with a code, breaks nothing, and allows nothing",
  async (name, agent) => {
    const bridge = await startTestBridge();
    const asker = createClient(AskService, localTransport(bridge.home, bridge.home.askToken));
    const { calls, session, answered } = await played(bridge, agent);
    const errors = vi.spyOn(Log.prototype, "error");
    const logged = () => errors.mock.calls.map(([text, error]) => `${text}: ${error?.stack}`).join("\n");
    onTestFinished(() => errors.mockRestore());

    /** What the hook would print, even if it gave up. It leaves once it is told to wait for a person. */
    async function send({ payload, ...call }, ownSession) {
      const text = JSON.stringify(payload).replaceAll(JSON.stringify(session), JSON.stringify(ownSession));
      const leaving = new AbortController();
      const input = { ...call, key: randomUUID(), payload: text, startedAt: bridge.now() };
      let printed = "";
      try {
        for await (const { event } of asker.hook(input, { signal: leaving.signal, timeoutMs: 30_000 })) {
          printed += event.case === "output" ? event.value : (event.value.fallback?.output ?? "");
          if (event.case === "accepted" && !event.value.provisional) return leaving.abort() ?? printed;
        }
      } catch (error) {
        if (error.code !== Code.InvalidArgument) throw errors.mock.lastCall?.[1] ?? error;
      }
      return printed;
    }

    const samples = [...calls, ...captured(name)];
    const mutated = fc.oneof(
      ...samples.map(({ payload, ...call }) =>
        mutatedJson(fc.constant(payload)).map((payload) => ({ ...call, payload })),
      ),
    );
    const sequence = fc.array(fc.oneof({ weight: 3, arbitrary: mutated }, fc.constantFrom(...samples)), {
      minLength: 1,
      maxLength: 4,
    });
    const since = (await bridge.catchUp()).at(-1).cursor;
    const property = fc.asyncProperty(sequence, fc.boolean(), async (all, away) => {
      errors.mockClear();
      await bridge.owner.inbox.setAway({ away });
      const ownSession = randomUUID();
      for (const call of all) expect(await send(call, ownSession)).not.toMatch(ALLOWS);
      expect(errors.mock.calls, logged()).toEqual([]);
    });
    await fc.assert(property, { ...runs(9, 5), includeErrorInReport: true });
    // What was stored can still be sent to a phone.
    for (const { id } of await bridge.sessions()) await bridge.timeline(id);
    const changes = (await bridge.catchUp(since)).map(({ event }) => event.value);
    expect(changes.filter(({ status, requestId }) => status?.answer && !answered.includes(requestId))).toEqual([]);
    expect(errors.mock.calls, logged()).toEqual([]);
  },
);
