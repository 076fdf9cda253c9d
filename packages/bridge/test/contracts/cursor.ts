import { expect } from "vitest";
import { editorPlayer } from "../editor-player.ts";

export default function cursor(bridge) {
  const { run, ask } = editorPlayer(bridge, "cursor", ({ json }) => ({
    effect: json?.permission ?? "none",
    note: json?.agent_message,
  }));
  const shell = (command) => ({ tool_input: { command }, tool_use_id: command });
  return {
    session: "conv-1",
    prompt: (prompt) => run("prompt", { prompt }),
    async tool(command) {
      for (const name of ["gate", "shellGate", "toolEnd"]) await run(name, shell(command));
    },
    async endTurn(text) {
      await run("reply", { text });
      await run("stop");
    },
    askShell: (command) => ask("gate", shell(command)),
    askUnknownTool: () => ask("gate", { tool_name: "Teleport", tool_input: { to: "Mars" } }),
    unknownEvent: () => run("stop", { hook_event_name: "afterLunch" }),
    followUp: async () => (await run("stop")).json.followup_message,
    async awaitInterrupt() {
      expect((await run("gate")).json).toMatchObject({
        permission: "deny",
        agent_message: expect.stringContaining("stop"),
      });
      await run("stop");
    },
  };
}
