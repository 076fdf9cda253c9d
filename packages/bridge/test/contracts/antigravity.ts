import { expect } from "vitest";
import { editorPlayer } from "../editor-player.ts";

const EFFECTS = { auto_approve: "allow", deny: "deny" };

export default function antigravity(bridge) {
  const { run, ask } = editorPlayer(bridge, "antigravity", ({ json }) => ({
    effect: json ? EFFECTS[json.decision] : "none",
    note: json?.reason,
  }));
  let stepIdx = 0;
  const call = (name, args) => ({ stepIdx: ++stepIdx, toolCall: { name, args } });
  return {
    session: "conv-1",
    lacks: ["prompt", "reply"],
    prompt: () => run("step", {}, "PreInvocation"),
    async tool(CommandLine) {
      await run("gate", call("run_command", { CommandLine }), "PreToolUse");
      await run("toolEnd", { stepIdx }, "PostToolUse");
    },
    endTurn: () => run("stop", {}, "Stop"),
    askShell: (CommandLine) => ask("gate", call("run_command", { CommandLine }), "PreToolUse"),
    askUnknownTool: () => ask("gate", call("teleport", { To: "Mars" }), "PreToolUse"),
    unknownEvent: () => run("step", {}, "AfterLunch"),
    async followUp() {
      const { json } = await run("stop", {}, "Stop");
      expect(json.decision).toBe("continue");
      return json.reason;
    },
    async awaitInterrupt() {
      expect((await run("gate", {}, "PreToolUse")).json.decision).toBe("deny");
      expect((await run("step", {}, "PostInvocation")).json).toEqual({ terminationBehavior: "terminate" });
    },
  };
}
