import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Home } from "@compa/local/home";
import type { Agent } from "../agent.ts";
import { defineInstaller } from "../install/define-installer.ts";
import type { Edit } from "../install/edit.ts";
import type { Installer } from "../install/installer.ts";
import { jsonValue } from "../install/json-value.ts";
import { compaCommand, holdsCompaCommand } from "../install/launcher.ts";
import { findOnPath } from "../presence.ts";
import { KNOWN_ACP_AGENTS } from "./known-agents.ts";

type Known = (typeof KNOWN_ACP_AGENTS)[number];

interface Editor {
  agent: Agent;
  file(): string;
  /** Fields that this editor wants in an entry beside the command. */
  fields?: object;
}

const NOTES = [
  'Choose an agent whose name ends in "via Compa" in the editor\'s chat. Its other agents do not reach the phone.',
  "Claude and Codex start in a mode that approves by itself. Choose one that asks, in the chat's mode menu.",
];

/** Adds an entry to an editor's `agent_servers` for each known agent that is on this computer. */
export function acpEditorInstaller({ agent, file, fields }: Editor): Installer {
  function entry(home: Home, { label, program, args }: Known): Edit {
    // By its full path, since an editor that is started from the desktop may have a bare PATH.
    const value = { ...fields, ...compaCommand(home, ["acp", "--", findOnPath(program) ?? program, ...args]) };
    return jsonValue({ file: file(), path: ["agent_servers", `${label} via Compa`], value, isOurs: holdsCompaCommand });
  }

  function installerOf([first, ...rest]: readonly Known[]): Installer {
    if (!first) {
      const programs = KNOWN_ACP_AGENTS.map(({ program }) => program).join(", ");
      throw new Error(`No ACP agent was found on PATH. Install one of these and try again: ${programs}.`);
    }
    return defineInstaller({
      agent,
      notes: NOTES,
      isPresent: () => existsSync(dirname(file())),
      edits: (home) => [entry(home, first), ...rest.map((known) => entry(home, known))],
    });
  }

  const found = (): Known[] => KNOWN_ACP_AGENTS.filter(({ program }) => findOnPath(program));
  // Disconnecting goes by all of them, because an agent may have been removed since.
  const all = installerOf(KNOWN_ACP_AGENTS);
  return {
    ...all,
    connect: (home) => installerOf(found()).connect(home),
    inspect: (home, workspace) => (found().length > 0 ? installerOf(found()) : all).inspect(home, workspace),
  };
}
