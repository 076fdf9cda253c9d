import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Home } from "@compa/local/home";
import type { Installer } from "../installer.ts";
import { hasComment, member, parseJsonText } from "../json-text.ts";
import { hookCommand, isHookCommand } from "../launcher.ts";
import { editSettings, readSettings } from "../settings-file.ts";
import { type Entries, entriesState, withEntries, withoutEntries } from "./settings-entries.ts";

const NAME = "claude-code";

/** The events that we hook. Timeouts are in seconds; the agent does not wait for an `async` hook. */
const ENTRIES: Record<string, { timeout: number } | { async: true }> = {
  PermissionRequest: { timeout: 86_400 },
  PreToolUse: { timeout: 10 },
  PostToolUse: { async: true },
  PostToolUseFailure: { async: true },
  PostToolBatch: { async: true },
  Stop: { async: true },
  StopFailure: { async: true },
  SubagentStop: { async: true },
  SessionEnd: { async: true },
};

function settingsFile(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
}

function entries(home: Home): Entries {
  const command = hookCommand(home, NAME);
  return {
    wanted: Object.fromEntries(
      Object.entries(ENTRIES).map(([event, options]) => [event, { type: "command", command, ...options }]),
    ),
    isOurs: (other) => isHookCommand(other, NAME),
  };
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

export const claudeCodeInstaller: Installer = {
  name: NAME,
  label: "Claude Code",
  probe: JSON.stringify({ hook_event_name: "Stop", session_id: "compa-doctor", cwd: "/", transcript_path: "" }),

  isPresent() {
    const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
    const programs = folders.flatMap((folder) => [join(folder, "claude"), join(folder, "claude.exe")]);
    return [dirname(settingsFile()), ...programs].some((path) => existsSync(path));
  },

  inspect(home, workspace) {
    const file = settingsFile();
    const state = readSettings(file, (text) => entriesState(text, entries(home)));
    return { file, state, obstacles: obstacles(file, workspace) };
  },

  connect(home) {
    const file = settingsFile();
    return { file, changed: editSettings(home, file, (text, receipt) => withEntries(text, entries(home), receipt)) };
  },

  disconnect(home) {
    const file = settingsFile();
    return { file, changed: editSettings(home, file, (text, receipt) => withoutEntries(text, entries(home), receipt)) };
  },
};
