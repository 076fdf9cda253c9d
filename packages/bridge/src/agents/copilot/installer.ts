import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Home } from "@compa/local/home";
import { PLATFORM } from "@compa/local/platform";
import { defineInstaller } from "../install/define-installer.ts";
import { jsonValue } from "../install/json-value.ts";
import { guardedHookCommand, hookCommand } from "../install/launcher.ts";
import { ownJsonFile } from "../install/own-file.ts";
import { pluginFile } from "../install/plugin-file.ts";
import { isOnPath } from "../presence.ts";
import { copilot } from "./agent.ts";

/** None of these can allow or deny a tool, however it ends. */
const EVENTS = ["userPromptSubmitted", "notification", "postToolUse", "postToolUseFailure", "agentStop", "sessionEnd"];

function folder(): string {
  return resolve(process.env.COPILOT_HOME || join(homedir(), ".copilot"));
}

function hook(home: Home, event: string): object {
  const name = `${copilot.name}:${event}`;
  // Copilot waits for a hook, so ours takes the payload and goes on in the background.
  const command = PLATFORM.posix
    ? { bash: `payload=$(cat); (printf %s "$payload" | ${hookCommand(home, name)}) >/dev/null 2>&1 &` }
    : { powershell: guardedHookCommand(home, name) };
  return { type: "command", ...command, timeoutSec: 10 };
}

export const copilotInstaller = defineInstaller({
  agent: copilot,
  isPresent: () => existsSync(folder()) || isOnPath("copilot"),
  edits: (home) => [
    pluginFile(
      home,
      join(folder(), "extensions", "compa", "extension.mjs"),
      "copilot-extension.cjs",
      `const { joinSession } = await import("@github/copilot-sdk/extension");
// Copilot waits for each extension until it has joined or ended.
if (!(await compa?.attach(home, joinSession))) process.exit(0);`,
    ),
    ownJsonFile(join(folder(), "hooks", "compa.json"), {
      version: 1,
      hooks: Object.fromEntries(EVENTS.map((event) => [event, [hook(home, event)]])),
    }),
  ],
  optional: () => [
    {
      why: "Copilot CLI loads extensions only in experimental mode. Without ours, its sessions are watch only.",
      question: "Turn on its experimental mode?",
      edits: [jsonValue({ file: join(folder(), "settings.json"), path: ["experimental"], value: true })],
    },
  ],
  notes: [
    'At its start, Copilot asks whether "user:compa" may handle permission requests. "Yes, and always" lasts for that repository. After No, the session is watch only.',
  ],
});
