// The steps from a session with no process to one whose agent is ready for a prompt.
import { randomUUID } from "node:crypto";
import { isFolder } from "@compa/local/files/paths";
import { amendDriven } from "../sessions/driven-session.ts";
import type { Session } from "../sessions/session.ts";
import type { Worktrees } from "../worktrees/worktrees.ts";
import type { Drivable } from "./catalogue.ts";
import { findEntry, notOffered, type Offered } from "./controls.ts";
import { isOpenAtDesk } from "./desk.ts";
import type { Link } from "./link.ts";

const PROGRESS_LINES = 12;

/** Its worktree may have been merged or discarded. */
export async function requireWorkspace({ workspace }: Session): Promise<void> {
  if (!isFolder(workspace)) throw new Error(`${workspace} is no longer there. Start a new session elsewhere.`);
}

/** Makes the worktree if one is wanted, and throws unless an agent may start in the workspace. */
export async function preparePlace(
  session: Session,
  agent: Drivable,
  worktrees: () => Promise<Worktrees>,
  signal: AbortSignal,
): Promise<void> {
  const { workspace, nativeId, title = "", driven } = session.record;
  await requireWorkspace(session);
  if (driven?.begun && (await isOpenAtDesk(agent, nativeId))) {
    throw new Error("This session is open in a terminal. Close it there, and try again.");
  }
  if (!driven?.wantsWorktree) return;
  const id = randomUUID();
  let lines: string[] = [];
  const show = (line: string): void => {
    lines = [...lines, line].slice(-PROGRESS_LINES);
    if (!signal.aborted) session.notice(id, lines.join("\n"));
  };
  const { folder, branch } = await (await worktrees()).create(workspace, title, show, signal);
  session.amend({ workspace: folder });
  amendDriven(session, { wantsWorktree: undefined, branch });
}

export function askingMode({ driving }: Drivable, { mode }: Offered): string | undefined {
  return driving.askingModes.find((id) => mode.entries.some((entry) => entry.id === id));
}

/** Puts the session's model and mode in force, since an agent starts and resumes in its own. */
export async function applySettings(session: Session, agent: Drivable, link: Link): Promise<void> {
  const { agentLabel: label, driven } = session.record;
  const notices: string[] = [];
  // The mode is last, because a change of model can change it.
  for (const name of ["model", "mode"] as const) {
    const [setting, wanted] = [link.offered[name], driven?.[name]];
    const found = findEntry(setting, wanted)?.id;
    if (wanted && !found && wanted !== setting.current) {
      if (!driven?.begun) {
        // So that the next message does not fail in the same way.
        amendDriven(session, { [name]: undefined });
        throw new Error(notOffered(label, name, setting, wanted));
      }
      notices.push(
        `${label} has no ${name} "${wanted}" here, so it goes on in ${name === "mode" ? "one that asks" : "its own"}.`,
      );
    }
    const id = found ?? (name === "mode" ? askingMode(agent, link.offered) : undefined);
    if (id && id !== setting.current) await link.set(name, id);
    const isUnsafe = id ? link.offered.mode.current !== id : !agent.custom && agent.driving.askingModes.length > 0;
    if (name === "mode" && isUnsafe) {
      throw new Error(
        `${label} could not be put in ${found ? "the chosen mode" : "a mode that asks"}. Update it, or choose another mode.`,
      );
    }
  }
  for (const text of notices) session.notice(randomUUID(), text);
}

/** Shows the mode and model that the agent has. */
export function showSettings(session: Session, agent: Drivable, offered: Offered): void {
  const { mode, model, allowsAll } = offered;
  const modeName = [findEntry(mode, mode.current)?.name ?? mode.current, allowsAll].filter(Boolean).join(", ");
  session.amend({ mode: modeName });
  amendDriven(session, {
    ...{ mode: mode.current, modeName, model: model.current },
    modelName: findEntry(model, model.current)?.name ?? model.current,
    approvesItself: !!allowsAll || agent.driving.approvingModes.includes(mode.current ?? ""),
    revision: (session.record.driven?.revision ?? 0) + 1,
  });
}
