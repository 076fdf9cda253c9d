import { expect } from "vitest";
import { editorPlayer, verdictByExitCode } from "../editor-player.ts";

export default function windsurf(bridge) {
  const { run, ask } = editorPlayer(bridge, "windsurf", verdictByExitCode);
  const shell = (command_line) => ({ tool_info: { command_line, cwd: "/home/dev/shop" } });
  return {
    session: "traj-1",
    prompt: (user_prompt) => run("prompt", { tool_info: { user_prompt } }),
    async tool(command) {
      for (const name of ["gate", "toolEnd"]) await run(name, shell(command));
    },
    endTurn: (response) => run("stop", { tool_info: { response } }),
    askShell: (command) => ask("gate", shell(command)),
    askUnknownTool: () => ask("mcpGate"),
    unknownEvent: () => run("gate", { agent_action_name: "pre_lunch" }),
    async awaitInterrupt() {
      expect(await run("gate")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("stop") });
      await run("stop");
    },
  };
}
