import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Home } from "@compa/local/home";
import { defineInstaller } from "../install/define-installer.ts";
import type { Edit } from "../install/edit.ts";
import { hookEntries } from "../install/hook-entries.ts";
import { hasComment } from "../install/json-text.ts";
import { guardedHookCommand } from "../install/launcher.ts";
import { OWN_FILE_MARK, ownJsonFile } from "../install/own-file.ts";
import { readSettings } from "../install/settings-file.ts";
import { isOnPath } from "../presence.ts";
import { codex } from "./agent.ts";
import { consentFile } from "./consent.ts";

/** Timeouts are in seconds; Codex does not wait for an `async` hook. Any change here makes it ask for trust again. */
const EVENTS: Record<string, { timeout: number } | { async: true }> = {
  UserPromptSubmit: { async: true },
  PreToolUse: { timeout: 86_400 },
  PermissionRequest: { timeout: 86_400 },
  PostToolUse: { async: true },
  Stop: { timeout: 10 },
  Interrupt: { timeout: 3 },
  SessionEnd: { timeout: 3 },
};

function codexPath(...names: string[]): string {
  return resolve(process.env.CODEX_HOME || join(homedir(), ".codex"), ...names);
}

function hooks(home: Home): Edit {
  const command = guardedHookCommand(home, codex.name);
  const handlers = Object.entries(EVENTS).map(([event, options]) => [event, { type: "command", command, ...options }]);
  return hookEntries({ file: codexPath("hooks.json"), agent: codex.name, handlers: Object.fromEntries(handlers) });
}

function consent(home: Home): Edit {
  const socket = codexPath("app-server-control", "app-server-control.sock");
  return ownJsonFile(consentFile(home), { about: OWN_FILE_MARK, socket, guard: true });
}

export const codexInstaller = defineInstaller({
  agent: codex,
  probe: JSON.stringify({ hook_event_name: "Probe", session_id: "compa-doctor", cwd: "/" }),
  isPresent: () => existsSync(codexPath()) || isOnPath("codex"),
  edits: (home) => [hooks(home), consent(home)],
  obstacles() {
    const file = codexPath("hooks.json");
    return readSettings(file, hasComment) ? [`Codex ignores ${file}, because it holds comments. Take them out.`] : [];
  },
  notes: [
    'Codex will show "Hooks need review" at its next start. Trust ours, or the guard, deny rules and Pause hold only where it asks, and "codex exec" and "codex --no-daemon" stay off the phone.',
  ],
});
