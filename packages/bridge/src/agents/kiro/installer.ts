import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { HELD_SECONDS, REPORT_SECONDS } from "../editor-hooks/timeouts.ts";
import { defineInstaller } from "../install/define-installer.ts";
import { guardedHookCommand } from "../install/launcher.ts";
import { ownJsonFile } from "../install/own-file.ts";
import { isOnPath } from "../presence.ts";
import { kiro } from "./agent.ts";

function folder(): string {
  return join(homedir(), ".kiro");
}

export const kiroInstaller = defineInstaller({
  agent: kiro,
  probe: "{}",
  isPresent: () => existsSync(folder()) || isOnPath("kiro-cli"),
  notes: [
    "While Away is on, its actions wait on the phone. You can deny them there, but not answer Kiro's own prompts.",
    "Some releases of the IDE may read hooks only from a project, and then show no sessions here.",
  ],

  edits(home) {
    const action = { type: "command", command: guardedHookCommand(home, kiro.name) };
    const hooks = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"].map((trigger) => ({
      name: `compa-${trigger}`,
      trigger,
      action,
      timeout: trigger === "PreToolUse" ? HELD_SECONDS : REPORT_SECONDS,
    }));
    return [ownJsonFile(join(folder(), "hooks", "compa.json"), { version: "v1", hooks })];
  },
});
