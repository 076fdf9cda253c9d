import { MAX_COMMAND_BYTES } from "@compa/local/limits";
import { Assessment, Refusal } from "./assessment.ts";
import { literal, say } from "./call.ts";
import type { Facts, SlowFacts } from "./facts.ts";
import { write } from "./files/change.ts";
import { read } from "./files/read.ts";
import { fetchUrl } from "./programs/network.ts";
import { rateWindows } from "./programs/windows.ts";
import type { Action, Rating, Reason } from "./rating.ts";
import { firstState } from "./shell/state.ts";
import { rateShell } from "./shell/walk.ts";
import { HOOKS_OFF } from "./tables/paths.ts";
import { fromHome, rateTool } from "./tool.ts";

export type { Action, Facts, Rating };

const MAX_COUNTED = 8;

function assess(assessment: Assessment, action: Action): void {
  const { workspace } = assessment.places;
  const site = { assessment, state: firstState(assessment, workspace) };
  const text = action.kind === "shell" ? action.command : action.kind === "edit" && action.added;
  if (text && HOOKS_OFF.test(text)) assessment.seen.add("hooks off");
  switch (action.kind) {
    case "shell": {
      const { command, cwd = workspace } = action;
      if (command.length > MAX_COMMAND_BYTES || new TextEncoder().encode(command).length > MAX_COMMAND_BYTES) {
        throw new Refusal("Is longer than 1 MiB, too long to check. Split it into smaller commands");
      }
      if (action.shell === "windows") rateWindows({ ...site, range: { start: 0, end: command.length } }, command, true);
      rateShell(assessment, command, cwd);
      break;
    }
    case "edit":
      write(site, fromHome(site, action.path), "Edits");
      break;
    case "read":
      read(site, fromHome(site, action.path), {});
      break;
    case "fetch":
      fetchUrl(site, literal(action.url));
      break;
    case "tool":
      rateTool(site, action);
      break;
    default:
      say(site, "medium", "Is a kind of action that is not known");
  }
}

/** Never throws. What it cannot finish is `critical`, since the part that was not reached may be. */
export function rate(action: Action, workspace: string, facts: Facts): Rating {
  const range = action.kind === "shell" ? { start: 0, end: action.command.length } : undefined;
  try {
    const assessment = new Assessment(
      workspace,
      facts,
      action.kind === "tool" ? action.input.length : (range?.end ?? 0),
    );
    assess(assessment, action);
    return assessment.finish(range);
  } catch (error) {
    const text = error instanceof Refusal ? error.message : "Could not be checked. Read all of it before you allow it";
    return { level: "critical", reasons: [{ level: "critical", text, range }], commands: [], complete: false };
  }
}

/** The same rating, with file counts in its reasons where they come in time. The level never changes. */
export async function enrich(rating: Rating, workspace: string, facts: SlowFacts): Promise<Rating> {
  const counted = new Set(rating.reasons.filter((reason) => reason.deletes).slice(0, MAX_COUNTED));
  const withCount = async (reason: Reason): Promise<Reason> => {
    const count =
      reason.deletes &&
      counted.has(reason) &&
      (await facts.countFiles(reason.deletes, workspace).catch(() => undefined));
    if (!count || count.files === 0) return reason;
    const files = `${count.files.toLocaleString("en")} file${count.files === 1 ? "" : "s"}`;
    const unsaved = count.notInGit === 0 ? "all in git" : `${count.notInGit.toLocaleString("en")} not in git`;
    return { ...reason, text: `${reason.text}: ${files}, ${unsaved}` };
  };
  return { ...rating, reasons: await Promise.all(rating.reasons.map(withCount)) };
}
