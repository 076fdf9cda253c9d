import type { Action, Request } from "@compa/proto/request";
import type { SessionHandle } from "../sessions/handle.ts";

// What a person allowed at the gate. The agent's own policy comes next, and may ask about the same action again.

/** An agent asks within moments, unless other calls of its batch come first. */
const LASTS_MS = 60_000;

const cleared = new WeakMap<SessionHandle, Map<string, { request: Request; at: number }>>();

/** What both askings have in common. An edit's diff is drawn differently each time. */
function nameOf({ kind }: Action): string {
  if (kind.case === "shell") return JSON.stringify([kind.case, kind.value.command.trim(), kind.value.cwd]);
  if (kind.case === "edit") return JSON.stringify([kind.case, [kind.value.path, ...kind.value.otherPaths].sort()]);
  return JSON.stringify(kind);
}

function notesOf(action: Action | undefined): string[] {
  const kind = action?.kind;
  return kind?.case === "shell" || kind?.case === "edit" ? kind.value.notes : [];
}

export function grantClearance(session: SessionHandle, action: Action, request: Request, now: number): void {
  const fresh = [...(cleared.get(session) ?? [])].filter(([, { at }]) => now - at < LASTS_MS);
  cleared.set(session, new Map(fresh).set(nameOf(action), { request, at: now }));
}

/** Another call like it has reached the gate, and must not pass for the one that was allowed. */
export function dropClearance(session: SessionHandle, action: Action): void {
  cleared.get(session)?.delete(nameOf(action));
}

/** The answered request, once, unless the agent now asks for more than its card showed. */
export function takeClearance(session: SessionHandle, action: Action, now: number): Request | undefined {
  const found = cleared.get(session)?.get(nameOf(action));
  dropClearance(session, action);
  if (!found || now - found.at >= LASTS_MS) return undefined;
  const shown = notesOf(found.request.action);
  return notesOf(action).every((note) => shown.includes(note)) ? found.request : undefined;
}
