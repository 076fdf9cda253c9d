import { basename, isAbsolute } from "node:path";
import { localTime } from "@compa/local/text/local-time";
import { shortHash } from "@compa/local/text/short-hash";
import { patternProblem, type Rule } from "@compa/risk/rules";
import { AGENTS } from "../agents/agents.ts";

/** The names that an action can come under. */
export const RULE_AGENTS = [
  ...AGENTS.flatMap(({ name, adapter, driving }) => (adapter || driving ? [name] : [])),
  "script",
];

/** A rule, and where it is written. */
export interface FiledRule extends Rule {
  id: string;
  file: string;
  line: number;
  /** It is in a workspace's own file. */
  readOnly: boolean;
}

export interface Problem {
  file: string;
  /** Zero if the file cannot be read at all. */
  line: number;
  text: string;
}

const VERBS = { allow: "Allow", ask: "Ask before", deny: "Deny" };
const DOINGS = { shell: "", edit: "editing ", read: "reading ", fetch: "fetching from ", tool: "using " };
const LAST_TIME = Date.UTC(9999, 0);

/** A rule that is given more time stays the same rule. */
export function idOf({ decision, kind, pattern, agent, workspace, session }: Rule): string {
  const said = JSON.stringify([decision, kind, pattern, agent, workspace, session]);
  return shortHash(said, 8);
}

/** A sentence, if a rule makes no sense. */
export function ruleProblem({ kind, pattern, agent, workspace, session, until }: Rule): string | undefined {
  if (agent !== undefined && !RULE_AGENTS.includes(agent)) return `The agent is one of ${RULE_AGENTS.join(", ")}.`;
  if (workspace !== undefined && !isAbsolute(workspace)) return "Give the workspace as a full path, or one from ~.";
  if ([workspace, session].some((text) => text && (text.length > 4096 || /\p{Cc}/u.test(text)))) {
    return "The workspace or the session is too long, or holds a line break.";
  }
  if (until !== undefined && !(until > 0 && until < LAST_TIME)) return "Give a time such as 2030-01-31 18:00.";
  return patternProblem(kind, pattern);
}

/** For a person. All of `rules` must be alike but for their patterns. */
export function inWords(...rules: Rule[]): string {
  const [first] = rules;
  if (!first) return "";
  const { decision, kind, agent, workspace, session, until } = first;
  const patterns = rules.map(({ pattern }) => `\`${pattern}\``).join(" and ");
  const limits = [
    agent && `for ${agent}`,
    workspace ? `in ${basename(workspace) || workspace}` : "in every workspace",
    session ? "for one session" : until && `until ${localTime(until).slice(0, 16)}`,
  ];
  return `${VERBS[decision]} ${DOINGS[kind]}${[patterns, ...limits].filter(Boolean).join(" ")}`;
}

export function problemInWords({ file, line, text }: Problem): string {
  return `${file}${line > 0 ? `, line ${line}` : ""}: ${text}`;
}
