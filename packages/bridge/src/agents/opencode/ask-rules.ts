/**
 * The names of the "ask" rules that `connect` offers. The last rule that matches wins, and 1.x merges a project's rules
 * into the global ones in place. So under the plain name "bash", a project's own "bash": "deny" would move ahead of its
 * "*": "allow", and lose.
 */
export const COMMAND_RULES = ["bash*", "shell*"];
export const EDIT_RULES = ["edit*"];

export function isOurRule(name: string, value: unknown): boolean {
  return value === "ask" && [...COMMAND_RULES, ...EDIT_RULES].includes(name);
}
