import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Home } from "@compa/local/home";
import { defineInstaller } from "../install/define-installer.ts";
import type { Edit } from "../install/edit.ts";
import { hookEntries } from "../install/hook-entries.ts";
import { hasComment, member, parseJsonText } from "../install/json-text.ts";
import { hookCommand } from "../install/launcher.ts";
import { readSettings } from "../install/settings-file.ts";
import { isOnPath } from "../presence.ts";
import { claudeCode } from "./agent.ts";
import { EVENTS, PATIENT } from "./events.ts";

const NAME = claudeCode.name;

function settingsFile(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
}

function entries(home: Home): Edit {
  const commandFor = (event: string): string => hookCommand(home, event === "PreToolUse" ? `${NAME}:${PATIENT}` : NAME);
  return hookEntries({
    file: settingsFile(),
    agent: NAME,
    handlers: Object.fromEntries(
      Object.entries(EVENTS).map(([event, options]) => [
        event,
        { type: "command", command: commandFor(event), ...options },
      ]),
    ),
  });
}

function disablesHooks(file: string): unknown {
  try {
    return readSettings(file, (text) => member(parseJsonText(text), "disableAllHooks")?.value);
  } catch {
    // Claude Code takes nothing from a file that does not parse.
    return undefined;
  }
}

function obstacles(file: string, workspace: string): string[] {
  const found: string[] = [];
  if (readSettings(file, hasComment)) {
    found.push(`Claude Code ignores all of ${file}, our hooks included, because it holds comments. Take them out.`);
  }
  const strongestFirst = [
    join(workspace, ".claude", "settings.local.json"),
    join(workspace, ".claude", "settings.json"),
    file,
  ];
  const deciding = strongestFirst.find((candidate) => disablesHooks(candidate) !== undefined);
  if (deciding && disablesHooks(deciding) === true) {
    found.push(`Claude Code runs no hooks, because "disableAllHooks" is true in ${deciding}. Take it out.`);
  }
  return found;
}

export const claudeCodeInstaller = defineInstaller({
  agent: claudeCode,
  probe: JSON.stringify({ hook_event_name: "Probe", session_id: "compa-doctor", cwd: "/", transcript_path: "" }),
  isPresent: () => existsSync(dirname(settingsFile())) || isOnPath("claude"),
  edits: (home) => [entries(home)],
  obstacles: (_, workspace) => obstacles(settingsFile(), workspace),
});
