/** What the plugin tells OpenCode. A rejection without a note ends the turn. */
export type Answer = { note?: string } & (
  | { kind: "once" | "reject" }
  /** 1.x: the labels or text for each question. */
  | { kind: "answers"; answers: string[][] }
  /** 2.x: by the key of each field. */
  | { kind: "form"; fields: Record<string, string | string[]> }
);
