import { expect } from "vitest";
import { geminiPayload, geminiPlayer } from "../gemini-player.ts";

export default function gemini(bridge) {
  const run = geminiPlayer(bridge);
  async function ask(changes) {
    const { said } = await run("before-tool-shell", changes);
    return { verdict: said.then((reply) => ({ effect: reply?.decision ?? "none", note: reply?.reason })) };
  }
  return {
    session: geminiPayload("before-agent").session_id,
    prompt: (prompt) => run("before-agent", { prompt }),
    async tool(command) {
      await run("before-tool-shell", { tool_input: { command } });
      await run("after-tool-shell", { tool_input: { command }, tool_response: { llmContent: "Output: ok" } });
    },
    endTurn: (prompt_response) => run("after-agent", { prompt_response }),
    askShell: (command) => ask({ tool_input: { command } }),
    askUnknownTool: () => ask({ tool_name: "teleport", tool_input: { to: "Mars" } }),
    unknownEvent: () => run("before-agent", { hook_event_name: "AfterLunch" }),
    followUp: async () => (await (await run("after-agent")).said).reason,
    async awaitInterrupt() {
      expect(await (await run("before-tool-shell")).said).toMatchObject({ continue: false });
    },
  };
}
