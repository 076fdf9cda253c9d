import { AGENTS } from "../agents.ts";

/** The commands that start an agent in ACP mode. Editors list each by the first word of its name. */
export const KNOWN_ACP_AGENTS = AGENTS.flatMap(({ label, driving }) =>
  driving && !driving.builtIn ? { label: label.replace(/ .*/, ""), program: driving.program, args: driving.args } : [],
);
