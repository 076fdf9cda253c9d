import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Scope } from "@compa/proto/device";
import { State } from "@compa/proto/request";
import { RuleDecision, RuleService } from "@compa/proto/rule";
import { Code, createClient } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { pairPhone } from "./devices-rig.ts";
import { claudePayload, localTransport, scratchFolder, startTestBridge } from "./harness.ts";

const allow = (pattern, more = {}) => ({ rule: { decision: RuleDecision.ALLOW, pattern, ...more } });

async function setUp() {
  const bridge = await startTestBridge();
  const rules = createClient(RuleService, localTransport(bridge.home, bridge.home.ownerToken));
  const workspace = scratchFolder();
  let calls = 0;
  /** The card that Claude Code's request makes, or else what it is told at once. */
  async function request(command, session_id = "one") {
    const changes = { session_id, cwd: workspace, tool_input: { command, description: `Call ${calls++}` } };
    const { request: card, output } = await bridge.hook(claudePayload("permission-request-bash", changes));
    if (card?.status.state === State.PENDING) return card;
    return JSON.parse(await output).hookSpecificOutput.decision.behavior;
  }
  return { bridge, rules, workspace, request };
}

test("S27: a rule for git status covers that, and whatever is joined to it asks", async () => {
  const { bridge, rules, request } = await setUp();
  await rules.addRule(allow("git status"));
  expect(await request("git status")).toBe("allow");
  const joined = ["; touch x", " && touch x", " | tee x", "\ntouch x", " $(touch x)", " `touch x`", " > x"];
  for (const rest of joined) await request(`git status${rest}`);
  expect((await bridge.pending()).map(({ action }) => action.kind.value.command)).toEqual(
    joined.map((rest) => `git status${rest}`),
  );
  await rules.addRule(allow("touch x"));
  expect(await request("git status && touch x")).toBe("allow");
  await rules.addRule({ rule: { decision: RuleDecision.DENY, pattern: "touch *" } });
  expect(await request("git status && touch x")).toBe("deny");
});

test("a card shows the rule that it would make, and one for a session outlives a restart", async () => {
  const { bridge, request } = await setUp();
  const card = await request("cargo test cart");
  expect(card.options.find(({ id }) => id === "allow-always").detail).toMatch(/^Allow `cargo test \*` in compa-test-/);
  await bridge.answer(card, "allow-session");
  await bridge.restart();
  expect(await request("cargo test")).toBe("allow");
  await bridge.answer(await request("cargo test", "two"), "allow-always");
  expect(await request("cargo test price", "three")).toBe("allow");
});

test("autopilot is off until it is switched on, and a broken file stops it and says where", async () => {
  const { bridge, rules, request } = await setUp();
  expect(await request("ls")).toHaveProperty("id");
  await rules.setAutopilot({ on: true });
  expect(await request("ls -l")).toBe("allow");
  expect(await rules.testCommand({ command: "ls" })).toMatchObject({
    decision: RuleDecision.ALLOW,
    ruleId: "autopilot",
  });
  writeFileSync(bridge.home.rules, "autopilot: on\nrules:\n  - deny: *\n");
  expect(await request("ls -a")).toHaveProperty("id");
  expect((await rules.listRules({})).problems).toMatchObject([{ file: bridge.home.rules, line: 3 }]);
  for (const change of [() => rules.addRule(allow("ls")), () => rules.removeRule({ id: "x" })]) {
    await expect(change()).rejects.toMatchObject({ code: Code.FailedPrecondition });
  }
});

test("each change can be repeated, and a senseless rule is refused", async () => {
  const { rules } = await setUp();
  const [{ rule }, again] = [await rules.addRule(allow("make")), await rules.addRule(allow(" make "))];
  expect([again.rule, ...(await rules.listRules({})).rules]).toEqual([rule, rule]);
  expect([await rules.removeRule(rule), await rules.removeRule(rule)]).toMatchObject([
    { removed: true },
    { removed: false },
  ]);
  const senseless = [
    {},
    allow(""),
    allow("a; b"),
    allow("a\nb"),
    allow("a", { workspace: "shop" }),
    allow("a", { until: 1 }),
    allow("a", { until: Number.NaN }),
    allow("a", { kind: 9 }),
  ];
  for (const input of senseless)
    await expect(rules.addRule(input)).rejects.toMatchObject({ code: Code.InvalidArgument });
});

test("a teammate sees and changes only the rules of their workspace, and a watcher changes none", async () => {
  const { bridge, rules, workspace } = await setUp();
  const [shop, other] = [join(workspace, "shop"), join(workspace, "other")];
  for (const folder of [shop, other]) mkdirSync(folder);
  const [{ rule: everywhere }] = [
    await rules.addRule(allow("make")),
    await rules.addRule(allow("make", { workspace: other })),
  ];
  const { connection: mate } = await pairPhone(bridge, { workspaces: [shop] });
  const { connection: watcher } = await pairPhone(bridge, { scope: Scope.WATCH });
  const { addRule, listRules, removeRule, setAutopilot, testCommand } = RuleService.method;
  const { rule } = await mate.call(addRule, allow("cargo build", { workspace: shop }));
  expect(await mate.call(listRules, {})).toMatchObject({ rules: [rule], limitedTo: [shop] });
  expect(await mate.call(removeRule, everywhere)).toMatchObject({ removed: false });
  expect(await mate.call(testCommand, { command: "make", workspace: shop })).toMatchObject({
    decision: RuleDecision.ALLOW,
    ruleId: "",
  });
  const refused = [
    [mate, addRule, allow("x")],
    [mate, addRule, allow("x", { workspace: `${shop}/../other` })],
    [mate, listRules, { workspace: other }],
    [mate, testCommand, { command: "ls" }],
    [mate, setAutopilot, { on: true }],
    [watcher, addRule, allow("x")],
  ];
  for (const [who, method, input] of refused)
    await expect(who.call(method, input)).rejects.toMatchObject({ code: Code.PermissionDenied });
  expect((await watcher.call(listRules, {})).rules).toHaveLength(3);
});
