import { expect } from "vitest";
import { editorPlayer, verdictByExitCode } from "../editor-player.ts";

export default function kiro(bridge) {
  const { run, ask } = editorPlayer(bridge, "kiro", verdictByExitCode);
  return {
    session: "kiro-1",
    prompt: (prompt) => run("prompt", { prompt }),
    async tool(command) {
      for (const name of ["gate", "toolEnd"]) await run(name, { tool_input: { command } });
    },
    endTurn: (assistant_response) => run("stop", { assistant_response }),
    askShell: (command) => ask("gate", { tool_input: { command } }),
    askUnknownTool: () => ask("gate", { tool_name: "teleport", tool_input: { to: "Mars" } }),
    unknownEvent: () => run("stop", { hook_event_name: "AfterLunch" }),
    async awaitInterrupt() {
      expect(await run("gate")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("stop") });
      await run("stop");
    },
  };
}
