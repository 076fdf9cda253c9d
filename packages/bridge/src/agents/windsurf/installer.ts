import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { defineInstaller } from "../install/define-installer.ts";
import { hookEntries } from "../install/hook-entries.ts";
import { guardedHookCommand } from "../install/launcher.ts";
import { isOnPath } from "../presence.ts";
import { windsurf } from "./agent.ts";

const EVENTS = [
  "pre_user_prompt",
  ...["run_command", "read_code", "write_code", "mcp_tool_use"].flatMap((tool) => [`pre_${tool}`, `post_${tool}`]),
  "post_cascade_response",
];

function folder(): string {
  return join(homedir(), ".codeium", "windsurf");
}

export const windsurfInstaller = defineInstaller({
  agent: windsurf,
  probe: "{}",
  isPresent: () => existsSync(folder()) || isOnPath("windsurf"),
  notes: [
    "While Away is on, its actions wait on the phone. You can deny them there, but not answer Windsurf's own prompts.",
  ],

  edits(home) {
    const handler = { command: guardedHookCommand(home, windsurf.name), show_output: false };
    const handlers = Object.fromEntries(EVENTS.map((event) => [event, handler]));
    return [hookEntries({ file: join(folder(), "hooks.json"), agent: windsurf.name, handlers, flat: true })];
  },
});
