import { expect, test } from "vitest";
import { pairPhone, startProxy } from "../../bridge/test/devices-rig.ts";
import { claudePayload, startTestBridge } from "../../bridge/test/harness.ts";

const SOON = { timeout: 10_000, interval: 10 };

test("a timeline resumes on a new link and with a new bridge, and a streamed reply stays whole", async () => {
  const bridge = await startTestBridge();
  const proxy = await startProxy(bridge.port);
  const phone = await pairPhone(bridge, { host: proxy.host });
  const say = (index, delta) => bridge.hook(claudePayload("message-display-partial", { index, delta }));
  await bridge.hook(claudePayload("user-prompt-submit"));
  const { sessions } = await phone.until((view) => view.sessions.list.length === 1);
  const timeline = phone.connection.watchTimeline(sessions.list[0].id, () => {});
  const shows = (...texts) => expect.poll(() => timeline.view.items.map(({ text }) => text), SOON).toEqual(texts);
  await say(0, "One. ");
  await shows("Fix the tax rate", "One. ");
  await say(1, "Two. ");
  await shows("Fix the tax rate", "One. Two. ");
  const [prompt] = timeline.view.items;

  proxy.cut();
  await say(2, "Three.");
  await shows("Fix the tax rate", "One. Two. Three.");
  expect(timeline.view.items[0]).toBe(prompt);

  await bridge.restart();
  await bridge.hook(claudePayload("user-prompt-submit", { prompt: "Go on" }));
  await shows("Fix the tax rate", "One. Two. Three.", "Go on");
  expect(timeline.view.problem).toBeUndefined();
});

test("a timeline of an unknown session says so, and leaves the link up", async () => {
  const phone = await pairPhone(await startTestBridge());
  const timeline = phone.connection.watchTimeline("no such session", () => {});
  await expect.poll(() => timeline.view.problem, SOON).toMatch(/session/);
  expect(phone.states()).toEqual(["online"]);
});
