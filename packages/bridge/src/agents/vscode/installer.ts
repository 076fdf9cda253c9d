import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { HELD_SECONDS, REPORT_SECONDS } from "../editor-hooks/timeouts.ts";
import { defineInstaller } from "../install/define-installer.ts";
import { jsonValue } from "../install/json-value.ts";
import { guardedHookCommand } from "../install/launcher.ts";
import { ownJsonFile } from "../install/own-file.ts";
import { isOnPath, settingsFolder } from "../presence.ts";
import { vscode } from "./agent.ts";

/** Not ~/.copilot/hooks, which Copilot CLI runs too, and where an allow would override its deny rules. */
const HOOKS_FOLDER = ".vscode/compa-hooks";

const TIMEOUTS = {
  UserPromptSubmit: REPORT_SECONDS,
  PreToolUse: HELD_SECONDS,
  PostToolUse: REPORT_SECONDS,
  Stop: HELD_SECONDS,
};

function userFolder(): string {
  return join(settingsFolder(), "Code", "User");
}

export const vscodeInstaller = defineInstaller({
  agent: vscode,
  probe: "{}",
  isPresent: () => existsSync(userFolder()) || isOnPath("code"),
  notes: [
    "While Away is on, its actions wait on the phone. Otherwise VS Code asks at the desk.",
    "Hooks are a preview feature, which an organisation can turn off. Only the default profile is connected.",
  ],

  edits(home) {
    const command = guardedHookCommand(home, vscode.name);
    const hooks = Object.entries(TIMEOUTS).map(([event, timeout]) => [event, [{ type: "command", command, timeout }]]);
    return [
      jsonValue({
        file: join(userFolder(), "settings.json"),
        path: ["chat.hookFilesLocations", `~/${HOOKS_FOLDER}`],
        value: true,
        isOurs: () => true,
      }),
      ownJsonFile(join(homedir(), HOOKS_FOLDER, "compa.json"), { hooks: Object.fromEntries(hooks) }),
    ];
  },
});
