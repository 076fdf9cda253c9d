import * as z from "zod/mini";

const PLACES = {
  session: "until this session ends",
  localSettings: "in this project, from now on",
  projectSettings: "in this project, for everyone who shares its settings",
  userSettings: "in every project, from now on",
} as const;

const destination = z.enum(["session", "localSettings", "projectSettings", "userSettings"]);
const rule = z.object({ toolName: z.string(), ruleContent: z.optional(z.string()) });

// Parsing drops unknown fields, so what goes back to the agent is exactly what was put in words.
const suggestion = z.discriminatedUnion("type", [
  z.object({ type: z.literal("addRules"), destination, behavior: z.literal("allow"), rules: z.array(rule) }),
  z.object({ type: z.literal("addDirectories"), destination, directories: z.array(z.string()) }),
  z.object({ type: z.literal("setMode"), destination, mode: z.literal("acceptEdits") }),
]);

type Suggestion = z.infer<typeof suggestion>;

function whatItAllows(update: Suggestion): string {
  switch (update.type) {
    case "addRules":
      return update.rules
        .map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : `every use of ${toolName}`))
        .join(", ");
    case "addDirectories":
      return `access to ${update.directories.join(", ")}`;
    case "setMode":
      return "all file edits and file commands in the project";
  }
}

export interface Grant {
  id: string;
  label: string;
  detail: string;
  updates: Suggestion[];
}

/** Claude Code's own offers to stop asking, as at most one option for the session and one for good. */
export function grantsFrom(suggestions: unknown[]): Grant[] {
  const known = suggestions.flatMap((entry) => suggestion.safeParse(entry).data ?? []);
  const grant = (id: string, label: string, forSession: boolean): Grant[] => {
    const updates = known.filter((update) => (update.destination === "session") === forSession);
    const sentences = updates.map((update) => `Allows ${whatItAllows(update)} ${PLACES[update.destination]}.`);
    return updates.length > 0 ? [{ id, label, detail: sentences.join(" "), updates }] : [];
  };
  // A rule of ours takes the place of `allow-session`, but none can switch the agent's mode.
  const forSession = known.some(({ type }) => type === "setMode")
    ? grant("allow-edits", "Allow and accept edits", true)
    : grant("allow-session", "Allow for this session", true);
  return [...forSession, ...grant("allow-always", "Always allow", false)];
}
