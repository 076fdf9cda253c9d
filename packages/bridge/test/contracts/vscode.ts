import { expect } from "vitest";
import { editorPlayer } from "../editor-player.ts";

export default function vscode(bridge) {
  const { run, ask } = editorPlayer(bridge, "vscode", ({ json }) => ({
    effect: json?.hookSpecificOutput.permissionDecision ?? "none",
    note: json?.hookSpecificOutput.additionalContext,
  }));
  const shell = (command) => ({ tool_input: { command }, tool_use_id: command });
  return {
    session: "chat-1",
    lacks: ["reply"],
    prompt: (prompt) => run("prompt", { prompt }),
    async tool(command) {
      for (const name of ["gate", "toolEnd"]) await run(name, shell(command));
    },
    endTurn: () => run("stop"),
    askShell: (command) => ask("gate", shell(command)),
    askUnknownTool: () => ask("gate", { tool_name: "teleport", tool_input: { to: "Mars" } }),
    unknownEvent: () => run("stop", { hookEventName: "AfterLunch" }),
    async followUp() {
      const { hookSpecificOutput } = (await run("stop")).json;
      expect(hookSpecificOutput).toMatchObject({ hookEventName: "Stop", decision: "block" });
      return hookSpecificOutput.reason;
    },
    async awaitInterrupt() {
      expect((await run("gate")).json).toMatchObject({ continue: false });
    },
  };
}
