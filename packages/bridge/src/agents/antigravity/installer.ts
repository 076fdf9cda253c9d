import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { HELD_SECONDS, REPORT_SECONDS } from "../editor-hooks/timeouts.ts";
import { defineInstaller } from "../install/define-installer.ts";
import { jsonValue } from "../install/json-value.ts";
import { guardedHookCommand } from "../install/launcher.ts";
import { isOnPath } from "../presence.ts";
import { antigravity } from "./agent.ts";
import { gateCommand } from "./gate-command.ts";

function folder(): string {
  return join(homedir(), ".gemini");
}

export const antigravityInstaller = defineInstaller({
  agent: antigravity,
  probe: "{}",
  isPresent: () =>
    ["antigravity", "antigravity-cli"].some((name) => existsSync(join(folder(), name))) || isOnPath("agy"),
  notes: [
    "While Away is on, its commands wait on the phone. Its other prompts show only at the desk.",
    'Its hooks cannot abstain, so otherwise it asks before each command that you have not set to "Always Allow".',
  ],

  edits(home) {
    const handler = (event: string, timeout: number): object => ({
      type: "command",
      command: guardedHookCommand(home, `${antigravity.name}:${event}`),
      timeout,
    });
    const gate = { type: "command", command: gateCommand(home), timeout: HELD_SECONDS };
    const value = {
      // Commands alone, since every tool that we gate is asked about.
      PreToolUse: [{ matcher: "run_command", hooks: [gate] }],
      PostToolUse: [{ matcher: "*", hooks: [handler("PostToolUse", REPORT_SECONDS)] }],
      PreInvocation: [handler("PreInvocation", REPORT_SECONDS)],
      PostInvocation: [handler("PostInvocation", REPORT_SECONDS)],
      Stop: [handler("Stop", HELD_SECONDS)],
    };
    const isOurs = (other: unknown): boolean => JSON.stringify(other).includes("/bin/compa-hook");
    return [jsonValue({ file: join(folder(), "config", "hooks.json"), path: ["compa"], value, isOurs })];
  },
});
