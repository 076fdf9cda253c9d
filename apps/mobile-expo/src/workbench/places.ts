import type { Route } from "../navigation.ts";
import type { IconName } from "../ui/icon.tsx";

interface Place {
  name: Route["name"];
  label: string;
  icon: IconName;
  /** As tinykeys writes them. */
  keys?: string;
  /** Where the navigator has it. The palette has them all. */
  at?: "head" | "foot";
}

/** The screens that need no session or workspace. */
export const PLACES: readonly Place[] = [
  { name: "start", label: "New task", icon: "plus", keys: "c", at: "head" },
  { name: "inbox", label: "Inbox", icon: "inbox", keys: "g i", at: "head" },
  { name: "sessions", label: "Sessions", icon: "sessions", keys: "g s", at: "head" },
  { name: "search", label: "Search", icon: "search", keys: "/", at: "head" },
  { name: "decisions", label: "Past decisions", icon: "clock", at: "foot" },
  { name: "rules", label: "Rules", icon: "shield", at: "foot" },
  { name: "settings", label: "Settings", icon: "settings", at: "foot" },
  { name: "worktrees", label: "Worktrees", icon: "subagent" },
  { name: "notifications", label: "Push notifications", icon: "bell" },
];
