import { ChangeRange } from "@compa/proto/review";
import type { Route } from "../navigation.ts";

/** What is reviewed: a session's work, or else a folder. */
export interface Place {
  session?: string;
  workspace?: string;
}

export const RANGES = [
  { value: ChangeRange.TURN, label: "Last turn", empty: "The last turn changed no file." },
  { value: ChangeRange.SESSION, label: "Session", empty: "This session has changed no file." },
  { value: ChangeRange.BRANCH, label: "Branch", empty: "This branch does not differ from where it began." },
  { value: ChangeRange.UNCOMMITTED, label: "Uncommitted", empty: "Everything is committed." },
];

export function rangesAt({ session }: Place): typeof RANGES {
  return session ? RANGES : RANGES.slice(2);
}

export function diffRoute({ session, workspace }: Place, path: string): Route {
  return { name: "diff", id: session, workspace, path };
}
