import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { drivenRig } from "./driven-rig.ts";
import { claudePayload } from "./harness.ts";

const CLAUDE = "claude-code:patient";
const BEFORE_TOOL = {
  [CLAUDE]: { hook_event_name: "PreToolUse", tool_name: "Bash" },
  codex: { hook_event_name: "PreToolUse", tool_name: "Bash", turn_id: "turn" },
};

/** A driven session, and the hooks that its agent would run. */
async function gatedRig(mode) {
  const rig = await drivenRig();
  const id = await rig.start("mark", { mode, command: "gemini" });
  await rig.done(id);
  const [mark] = await rig.texts(id, "reply");
  const hook = (agent, payload, COMPA_AGENT_RUN = mark) =>
    rig.bridge.hook(
      { ...payload, session_id: "theirs", cwd: rig.workspace },
      { agent, environment: { COMPA_AGENT_RUN } },
    );
  const beforeTool = (command, agent = CLAUDE, other = mark) =>
    hook(agent, { ...BEFORE_TOOL[agent], tool_input: { command } }, other);
  return { ...rig, id, hook, beforeTool };
}

test("S34: in a mode that approves by itself, rules and the guard hold through the hook, and the session says if they do", async () => {
  const { bridge, id, hook, beforeTool, driven, say, cards } = await gatedRig("yolo");
  const watchOnly = async () => (await bridge.session(id)).watchOnly;
  writeFileSync(bridge.home.rules, "rules:\n  - deny: touch b\n");
  expect(await watchOnly()).toContain("the guard and Pause miss them");
  for (const agent of Object.keys(BEFORE_TOOL)) {
    expect(await (await beforeTool("touch b", agent)).output).toMatch(/"deny".*forbids/);
    expect(await (await beforeTool("touch a", agent)).output).toBe("");
  }
  expect(await watchOnly()).toContain("asks only about what the guard");

  const critical = await beforeTool("rm -rf ~");
  const [card] = await cards(1);
  expect(card).toMatchObject({ session: id, heldBecause: expect.stringContaining("The guard") });
  await bridge.answer(card, "deny");
  expect(await critical.output).toContain('"deny"');

  // No other hook counts, and none makes a session.
  expect(await (await hook("claude-code", claudePayload("permission-request-bash"))).output).toBe("");
  expect(await (await beforeTool("touch b", CLAUDE, "another run")).output).toBe("");
  expect(await bridge.sessions()).toMatchObject([{ id, driven: {} }]);

  await driven.stopSession({ session: id });
  await say(id, "again");
  expect(await watchOnly()).toContain("miss them");
  await driven.setMode({ session: id, mode: "default" });
  expect(await watchOnly()).toBe("");
});

test("what a person allowed at the gate makes no second card when the agent then asks", async () => {
  const { bridge, id, beforeTool, cards, say, workspace } = await gatedRig("default");
  await bridge.owner.inbox.setPaused({ paused: true });
  const held = await beforeTool("touch a");
  await bridge.answer((await cards(1))[0], "allow");
  expect(await held.output).toBe("");
  expect([await say(id, "run touch a"), existsSync(join(workspace, "a"))]).toEqual(["ran", true]);
});
