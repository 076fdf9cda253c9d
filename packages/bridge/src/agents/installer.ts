import type { Home } from "@compa/local/home";

/** What `connect` or `disconnect` did. */
interface SettingsChange {
  file: string;
  changed: boolean;
}

interface Attachment {
  file: string;
  /** `outdated`: some of our entries are there, but not the ones that `connect` would write now. */
  state: "connected" | "outdated" | "absent";
  /** Why the agent would not run our hooks even so, each with its next step. */
  obstacles: string[];
}

/** Adds our hooks to one agent's settings. Each method throws, and writes nothing, if it cannot understand them. */
export interface Installer {
  name: string;
  label: string;
  /** A payload that passes through the hook and the bridge and opens no request. */
  probe: string;
  /** Whether the agent seems to be on this computer. */
  isPresent(): boolean;
  /** `workspace` is a folder whose own settings should be considered too. */
  inspect(home: Home, workspace: string): Attachment;
  connect(home: Home): SettingsChange;
  disconnect(home: Home): SettingsChange;
}
