import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { defineInstaller } from "../install/define-installer.ts";
import { hookEntries } from "../install/hook-entries.ts";
import { items, nodeAt } from "../install/json-path.ts";
import { guardedHookCommand } from "../install/launcher.ts";
import { readSettings } from "../install/settings-file.ts";
import { isOnPath } from "../presence.ts";
import { gemini } from "./agent.ts";
import { HOLD_MS } from "./hold.ts";

const HOOK_NAME = "compa";
const BRIEF_MS = 10_000;

/** Each event's timeout. Gemini counts in milliseconds. */
const EVENTS = {
  BeforeAgent: BRIEF_MS,
  BeforeTool: HOLD_MS + BRIEF_MS,
  Notification: BRIEF_MS,
  AfterTool: BRIEF_MS,
  AfterAgent: HOLD_MS + BRIEF_MS,
  SessionEnd: BRIEF_MS,
};

function settingsFile(): string {
  return resolve(process.env.GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json");
}

function obstacles(file: string): string[] {
  return readSettings(file, (text) => {
    if (nodeAt(text, ["hooksConfig", "enabled"])?.value === false) {
      return [`Gemini CLI runs no hooks, because "hooksConfig.enabled" is false in ${file}. Take it out.`];
    }
    const isDisabled = items(nodeAt(text, ["hooksConfig", "disabled"])).some(({ value }) => value === HOOK_NAME);
    return isDisabled ? [`Our hooks are turned off in ${file}. Type "/hooks enable ${HOOK_NAME}" in Gemini CLI.`] : [];
  });
}

export const geminiInstaller = defineInstaller({
  agent: gemini,
  probe: JSON.stringify({ hook_event_name: "Probe", session_id: "compa-doctor", cwd: "/" }),
  // The folder alone shows nothing: Antigravity keeps its files there too.
  isPresent: () => existsSync(settingsFile()) || isOnPath("gemini"),
  edits(home) {
    // Gemini takes a shell's "not found" for a denial.
    const handler = { type: "command", name: HOOK_NAME, command: guardedHookCommand(home, gemini.name) };
    const handlers = Object.entries(EVENTS).map(([event, timeout]) => [event, { ...handler, timeout }]);
    return [hookEntries({ file: settingsFile(), agent: gemini.name, handlers: Object.fromEntries(handlers) })];
  },
  obstacles: () => obstacles(settingsFile()),
  notes: [
    "Gemini CLI lets no hook allow an action. The phone shows what waits at the desk, and can deny while Away is on.",
    "It runs hooks only in folders that you have trusted.",
  ],
});
