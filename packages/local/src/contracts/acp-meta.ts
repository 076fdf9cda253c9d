// What an ACP agent and its client may say to each other beyond the protocol, in `_meta`. Either may know none of it.

/** On a `session_info_update`: one of `PHASES`. */
export const PHASE_KEY = "compa/phase";
/** On a permission request: true if its answer may carry a note. */
export const TAKES_NOTE_KEY = "compa/takesNote";
/** On the answer to such a request: what the person wrote. */
export const NOTE_KEY = "compa/note";

export const PHASES = ["idle", "research", "plan", "await_approval", "execute", "verify", "done"] as const;
export type Phase = (typeof PHASES)[number];
