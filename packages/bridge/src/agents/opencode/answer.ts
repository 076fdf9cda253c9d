/** What the plugin tells OpenCode. */
export type Answer =
  | { kind: "once" }
  /** Without a message, OpenCode ends the turn. */
  | { kind: "reject"; message?: string }
  /** 1.x: the labels or text for each question. `thenSay` becomes a prompt once the turn has ended. */
  | { kind: "answers"; answers: string[][]; thenSay?: string }
  /** 2.x: by the key of each field. */
  | { kind: "form"; fields: Record<string, string | string[]> };
