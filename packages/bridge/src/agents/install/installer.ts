import type { Home } from "@compa/local/home";
import type { Agent } from "../agent.ts";

/** What `connect` or `disconnect` did. */
interface SettingsChange {
  file: string;
  changed: boolean;
}

export interface Attachment {
  file: string;
  /** `outdated`: some of our entries are there, but not the ones that `connect` would write now. */
  state: "connected" | "outdated" | "absent";
  /** Why the agent would not run our hooks even so, each with its next step. */
  obstacles: string[];
}

/** A further setting that the agent needs, or that makes it ask more. It is changed only if the person says yes. */
export interface Suggestion {
  /** What is the case now, and what that means: "OpenCode runs commands without asking, so there will be few cards." */
  why: string;
  /** "Make it ask before commands and edits?" */
  question: string;
  /** `disconnect` undoes it. */
  apply(): void;
}

/** Adds our hooks to one agent's settings. Each method throws, and writes nothing, if it cannot understand them. */
export interface Installer {
  agent: Agent;
  /** A payload that passes through the hook and the bridge and opens no request. */
  probe?: string;
  /** Whether the agent seems to be on this computer. */
  isPresent(): boolean;
  /** `workspace` is a folder whose own settings should be considered too. */
  inspect(home: Home, workspace: string): Attachment;
  connect(home: Home): SettingsChange;
  disconnect(home: Home): SettingsChange;
  /** Those that are not in force yet. */
  suggestions?(home: Home): Suggestion[];
  /** What the person has to do or expect after `connect`, such as the agent's own consent prompt. */
  notes?: string[];
}
