import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { HELD_SECONDS, REPORT_SECONDS } from "../editor-hooks/timeouts.ts";
import { defineInstaller } from "../install/define-installer.ts";
import type { Edit } from "../install/edit.ts";
import { hookEntries } from "../install/hook-entries.ts";
import { nodeAt } from "../install/json-path.ts";
import { jsonValue } from "../install/json-value.ts";
import { guardedHookCommand } from "../install/launcher.ts";
import { isOnPath } from "../presence.ts";
import { cursor } from "./agent.ts";

const REPORTS = ["beforeSubmitPrompt", "afterAgentResponse", "postToolUse", "postToolUseFailure", "sessionEnd"];

function folder(): string {
  return join(homedir(), ".cursor");
}

/** Written only into a file that held nothing, and kept as long as anything else is there, which would need it. */
function formatVersion(file: string): Edit {
  const version = jsonValue({ file, path: ["version"], value: 1 });
  const members = (text: string): number => nodeAt(text, [], "object")?.children?.length ?? 0;
  return {
    ...version,
    state: (text) => (members(text) > 0 ? "connected" : "absent"),
    undo(text, receipt) {
      const without = version.undo(text, receipt);
      return without !== text && members(text) > 1 ? text : without;
    },
  };
}

export const cursorInstaller = defineInstaller({
  agent: cursor,
  probe: "{}",
  isPresent: () => existsSync(folder()) || isOnPath("cursor-agent"),
  notes: [
    "While Away is on, its actions wait on the phone. You can deny them there, but not answer Cursor's own prompts.",
  ],

  edits(home) {
    const file = join(folder(), "hooks.json");
    const command = guardedHookCommand(home, cursor.name);
    // No "failClosed": with it, our silence would block every tool.
    const handlers = {
      preToolUse: { command, timeout: HELD_SECONDS },
      stop: { command, timeout: HELD_SECONDS, loop_limit: null },
      ...Object.fromEntries(REPORTS.map((event) => [event, { command, timeout: REPORT_SECONDS }])),
    };
    return [formatVersion(file), hookEntries({ file, agent: cursor.name, handlers, flat: true })];
  },
});
