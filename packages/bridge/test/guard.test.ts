import { rmSync, writeFileSync } from "node:fs";
import { PluginLink } from "@compa/local/socket/plugin-link";
import { AskService } from "@compa/proto/ask";
import { Level, State } from "@compa/proto/request";
import { createClient } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { consentFile } from "../src/agents/codex/consent.ts";
import { applyPatchAction } from "../src/agents/patch.ts";
import { acpPayload, acpRig } from "./acp-rig.ts";
import { claudeAgent } from "./claude-agent.ts";
import { codexPayload } from "./codex-daemon.ts";
import { editorPlayer } from "./editor-player.ts";
import { CRITICAL, guardRig } from "./guard-rig.ts";
import { claudePayload, localTransport, startTestBridge } from "./harness.ts";

const DAY_MS = 24 * 3600_000;

async function scene() {
  const bridge = await startTestBridge();
  const agent = claudeAgent(bridge);
  const decisionOf = async (running) => {
    const text = await (await running).output;
    return text ? JSON.parse(text).hookSpecificOutput : undefined;
  };
  const shell = (command) => ({ tool_input: { command } });
  const codexHook = (name, changes) => bridge.hook({ ...codexPayload(`hook-${name}`), ...changes }, { agent: "codex" });
  return {
    bridge,
    ...guardRig(bridge),
    shell,
    claude: (changes, name = "pre-tool-use-bash", entry = "claude-code:patient") =>
      decisionOf(agent.hook(name, { permission_mode: "bypassPermissions", ...changes }, { agent: entry })),
    codex: (changes, name = "pre-tool-use-bash") => decisionOf(codexHook(name, changes)),
  };
}

test("Claude Code is made to ask for a critical command or an ask rule; the setting turns off only the first", async () => {
  const { bridge, claude, shell, rule, decisions } = await scene();
  await rule("ASK", "git commit *");
  await rule("ALLOW", "npm test");
  expect(await claude(shell(CRITICAL))).toMatchObject({ permissionDecision: "ask" });
  expect(await claude(shell("npm test"))).toBeUndefined();
  await bridge.owner.bridge.changeSetting({ name: "guard", value: "off" });
  expect(await claude(shell(CRITICAL))).toBeUndefined();
  expect(await claude(shell("git commit -m x"))).toMatchObject({ permissionDecision: "ask" });
  expect([await bridge.pending(), await decisions()]).toEqual([[], []]);
});

test("Resume leaves a held read to the agent, and a held critical command to the guard, across a restart", async () => {
  const { bridge, claude, codex, shell, pause, held } = await scene();
  await pause(true);
  const running = codex(shell(CRITICAL));
  const paused = await held("paused");
  await pause(false);
  await bridge.answer(await held("critical"), "deny", { text: "Read it first" });
  expect(await running).toMatchObject({ permissionDecision: "deny", permissionDecisionReason: "Read it first" });
  expect(await bridge.status(paused)).toMatchObject({ state: State.WITHDRAWN, reason: "Resumed." });

  await pause(true);
  const reading = claude({}, "pre-tool-use-read");
  const card = await held("paused");
  await bridge.restart();
  expect((await held("paused")).id).toBe(card.id);
  await pause(false);
  expect(await reading).toBeUndefined();
});

test("a hook that comes back after Resume ends its pause card, or takes the denial that was given on it", async () => {
  const { bridge, shell, pause, held } = await scene();
  const payload = claudePayload("pre-tool-use-bash", shell("npm test"));
  // A second call with one key is what a hook makes after a restart.
  const run = async (key) => (await bridge.hook(payload, { agent: "claude-code:patient", key })).output;
  const asker = createClient(AskService, localTransport(bridge.home, bridge.home.askToken));
  async function heldAndCutOff(key) {
    await pause(true);
    const input = { agent: "claude-code:patient", key, payload: JSON.stringify(payload), startedAt: bridge.now() };
    const messages = asker.hook(input)[Symbol.asyncIterator]();
    await messages.next();
    const card = await held("paused");
    await bridge.restart();
    await pause(false);
    return card;
  }
  await bridge.answer(await heldAndCutOff("first"), "deny", { text: "Not now" });
  expect(JSON.parse(await run("first")).hookSpecificOutput).toMatchObject({ permissionDecision: "deny" });
  const card = await heldAndCutOff("second");
  expect(await run("second")).toBe("");
  expect(await bridge.status(card)).toMatchObject({ state: State.WITHDRAWN, reason: "Resumed." });
});

test("an action allowed at the gate makes no second card when the agent asks too, and the next one does", async () => {
  const { bridge, codex, shell, held } = await scene();
  const running = codex(shell(CRITICAL));
  await bridge.answer(await held("critical"), "allow");
  expect(await running).toBeUndefined();
  expect(await codex(shell(CRITICAL), "permission-request-bash")).toMatchObject({ decision: { behavior: "allow" } });
  expect(await codex(shell(CRITICAL), "permission-request-bash")).toBeUndefined();
  await held("critical");
});

test("with no answer, a held action goes to the desk where the agent can ask, and is refused elsewhere", async () => {
  const { bridge, claude, codex, shell, pause, held } = await scene();
  const refused = codex(shell(CRITICAL));
  await held("critical");
  bridge.advance(DAY_MS);
  expect(await refused).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("nobody answered"),
  });
  await pause(true);
  const asked = claude(shell("ls"));
  await held("paused");
  bridge.advance(DAY_MS);
  expect(await asked).toMatchObject({ permissionDecision: "ask" });
});

test("an action that is too large for a card is refused while paused, not let by", async () => {
  const { codex, shell, pause } = await scene();
  await pause(true);
  expect(await codex(shell(`echo ${"x".repeat(2 ** 20)}`))).toMatchObject({ permissionDecision: "deny" });
});

test("entries of release 0.1.0: Claude Code's is let go within its 10 s, and Codex's, which nobody waits for, holds nothing", async () => {
  const { bridge, claude, codex, shell, pause, held } = await scene();
  await pause(true);
  const before = bridge.now();
  const asked = claude(shell("ls"), "pre-tool-use-bash", "claude-code");
  expect((await held("paused")).expiresAt - before).toBeLessThan(8000);
  bridge.advance(8000);
  expect(await asked).toMatchObject({ permissionDecision: "ask" });
  writeFileSync(consentFile(bridge.home), JSON.stringify({ socket: `${bridge.home.dir}/none.sock` }));
  expect(await codex(shell(CRITICAL))).toBeUndefined();
});

test("a plugin's tool is left alone with no bridge, and refused if the bridge is gone for good during a hold", async () => {
  const { bridge, held } = await scene();
  const link = new PluginLink(bridge.home, "opencode");
  const about = { session: "s", workspace: "/home/dev/shop", pid: process.pid, at: Date.now() };
  const gate = () =>
    link.gate({ ...about, kind: "gate", name: "bash", input: { command: CRITICAL } }, new AbortController().signal);
  const refusal = gate();
  await held("critical");
  await bridge.stop();
  rmSync(bridge.home.askToken);
  expect(await refusal).toContain("nobody answered");
  expect(await gate()).toBe("");
});

test("VS Code: what is low gets no opinion while away, an allow rule applies at the desk, and the desk can be asked", async () => {
  const { bridge, shell, rule, held } = await scene();
  const { ask } = editorPlayer(bridge, "vscode", ({ json }) => json?.hookSpecificOutput.permissionDecision);
  const decide = async (command) => (await ask("gate", shell(command))).verdict;
  await rule("ALLOW", "npm test");
  expect([await decide("npm test"), await decide("npm run lint")]).toEqual(["allow", undefined]);
  const critical = decide(CRITICAL);
  await bridge.answer(await held("critical"), "desk");
  expect(await critical).toBe("ask");
  await bridge.owner.inbox.setAway({ away: true });
  expect(await decide("pwd")).toBeUndefined();
});

test("an editor that allows everything at once gets past neither a deny rule nor Pause", async () => {
  const { bridge, rule, pause, held } = await scene();
  const rig = acpRig(bridge);
  await rig.ready;
  async function allowAtOnce(command) {
    const toolCall = { toolCallId: command, kind: "execute", rawInput: { command } };
    const asked = rig.ask({ ...acpPayload("request-permission-claude"), toolCall });
    rig.editor.send({ id: asked.id, result: { outcome: { outcome: "selected", optionId: "allow-once" } } });
    return (await asked.reply()).result.outcome.optionId;
  }
  await rule("DENY", "npm publish *");
  expect(await allowAtOnce("npm publish")).toBe("reject");
  await pause(true);
  const refused = allowAtOnce("touch a.txt");
  await bridge.answer(await held("paused"), "deny");
  expect(await refused).toBe("reject");
  const resumed = allowAtOnce("touch b.txt");
  await held("paused");
  await pause(false);
  expect(await resumed).toBe("allow-once");
});

test("every path of a patch is rated and ruled, move targets and loosely written ones too", async () => {
  const { bridge, codex, rule, pause, held } = await scene();
  const patch = (...lines) => ["*** Begin Patch", "*** Add File: src/a.js", "+a", ...lines, "*** End Patch"].join("\n");
  const apply = (command) => codex({ tool_name: "apply_patch", tool_input: { command } });
  await rule("DENY", "secrets/**", "EDIT");
  const moving = patch("*** Update File: src/b.js", "*** Move to: secrets/b.js", "@@", "-b", "+c");
  for (const text of [moving, patch("  *** Delete File: secrets/key")]) {
    expect(await apply(text)).toMatchObject({ permissionDecision: "deny" });
  }
  expect(applyPatchAction(moving, "/shop").kind.value).toMatchObject({
    path: "/shop/src/a.js",
    otherPaths: ["/shop/src/b.js", "/shop/secrets/b.js"],
  });
  await pause(true);
  const hooking = apply(patch("*** Add File: .git/hooks/pre-commit", "+x"));
  const card = await held("paused");
  expect(card.risk.level).toBeGreaterThanOrEqual(Level.HIGH);
  await bridge.answer(card, "deny");
  await hooking;
});
