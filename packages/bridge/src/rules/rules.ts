import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { pathWithin } from "@compa/local/files/paths";
import type { Home } from "@compa/local/home";
import { type Facts, type Rating, rate } from "@compa/risk";
import { checkoutOf, factsFor, native } from "@compa/risk/node";
import { DECISIONS, decide, propose, type Rule, type Situation, sceneOf, type Verdict } from "@compa/risk/rules";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Source, Subject } from "../policy/subject.ts";
import { type FiledRule, idOf, inWords, type Problem, problemInWords, RULE_AGENTS, ruleProblem } from "./rule.ts";
import { RulesFile } from "./rules-file.ts";
import type { Change } from "./rules-text.ts";

export { type FiledRule, inWords, problemInWords, RULE_AGENTS };

/** Nothing says that a session is over for good, so its rules end by the clock. */
const SESSION_RULE_MS = 30 * 24 * 60 * 60 * 1000;
const MAX_WORKSPACE_FILES = 100;

export interface Ruling {
  decision: "allow" | "ask" | "deny" | "none";
  /** "autopilot" for that. Empty if no rule decided. */
  ruleId: string;
  /** The rule, for a person. With `none`, why no rule allows it. */
  words: string;
}

export interface Proposal {
  words: string;
  rules: Rule[];
}

export interface Listing {
  /** Deny rules first, then ask, then allow. */
  rules: FiledRule[];
  autopilot: boolean;
  problems: Problem[];
}

type Survey = Listing & { scene: Situation };

function rulingOf({ decision, rules, unsure, gap = "" }: Verdict<FiledRule>): Ruling {
  const [first] = rules;
  if (decision === "none") return { decision, ruleId: "", words: gap };
  if (!first) return { decision, ruleId: "autopilot", words: "autopilot" };
  const words = rules.map((rule) => inWords(rule)).join("; ");
  return { decision, ruleId: first.id, words: unsure ? `${words} (which may apply here)` : words };
}

/** The person's rules, and those that a workspace adds. The files own them: this holds no state of its own. */
export class Rules {
  readonly #own: RulesFile;
  readonly #workspaceFiles = new Map<string, RulesFile>();
  /** A proposal is made from what its decision saw. */
  readonly #surveys = new WeakMap<Subject, Survey>();
  readonly #facts: Facts;
  readonly #now: () => number;

  constructor(home: Home, now: () => number = Date.now) {
    this.#own = new RulesFile(home.rules);
    this.#facts = factsFor(home.dir);
    this.#now = now;
  }

  get file(): string {
    return this.#own.path;
  }

  /** Sees an edit of the files at once, and never allows what is `critical`. */
  decide(subject: Subject): Ruling {
    const { scene, rules, autopilot, problems } = this.#survey(subject);
    const verdict = decide(rules, autopilot, scene);
    // What cannot be read may be a deny rule, for anything at all.
    if (!problems[0] || verdict.decision === "deny") return rulingOf(verdict);
    return { decision: "ask", ruleId: "", words: `Ask until the rules are mended. ${problemInWords(problems[0])}` };
  }

  test(command: string, source: Source, cwd?: string): Ruling & { level: Rating["level"] } {
    const action = { kind: "shell", command, cwd } as const;
    const rating = rate(action, source.workspace, this.#facts);
    return { ...this.decide({ ...source, action, rating }), level: rating.level };
  }

  /** The narrowest useful allow. Undefined where no rule could or should cover the action. */
  propose(subject: Subject): Proposal | undefined {
    const { scene, rules, autopilot, problems } = this.#surveys.get(subject) ?? this.#survey(subject);
    if (problems.length > 0 || !isAbsolute(subject.workspace)) return undefined;
    const added = propose(rules, autopilot, scene).map((rule) => ({
      ...rule,
      workspace: native(rule.workspace ?? ""),
    }));
    return added.length > 0 && !added.some(ruleProblem) ? { words: inWords(...added), rules: added } : undefined;
  }

  /** Safe to repeat. */
  accept({ rules }: Proposal, lasting: "session" | "always", { session }: Source): void {
    this.add(...rules.map((rule) => (lasting === "session" ? { ...rule, session } : rule)));
  }

  /** With the rules of this workspace's own files, if one is given. */
  list(workspace = ""): Listing {
    const { rules, ...rest } = this.#inForce(workspace, isAbsolute(workspace) ? checkoutOf(workspace) : undefined);
    const current = rules.filter((rule) => !this.#hasEnded(rule));
    return { ...rest, rules: DECISIONS.flatMap((wanted) => current.filter(({ decision }) => decision === wanted)) };
  }

  /** Gives the rules as they now stand in the file. */
  add(...given: Rule[]): FiledRule[] {
    const add = given.map((rule) => {
      const until = rule.until ?? (rule.session === undefined ? undefined : this.#now() + SESSION_RULE_MS);
      const whole = { ...rule, pattern: rule.pattern.trim(), until };
      const problem = ruleProblem(whole) ?? (this.#hasEnded(whole) ? "That time has passed." : undefined);
      if (problem) throw new ConnectError(problem, Code.InvalidArgument);
      return whole;
    });
    this.#change({ add });
    return this.#own.read().rules.filter(({ id }) => add.some((rule) => idOf(rule) === id));
  }

  remove(id: string): void {
    this.#change({ drops: (rule) => idOf(rule) === id });
  }

  setAutopilot(autopilot: boolean): void {
    this.#change({ autopilot });
  }

  #change(change: Change): void {
    this.#own.change({ ...change, drops: (rule) => this.#hasEnded(rule) || change.drops?.(rule) === true });
  }

  #hasEnded({ until }: Rule): boolean {
    return until !== undefined && until <= this.#now();
  }

  #survey(subject: Subject): Survey {
    const { action, rating, agent, session, workspace } = subject;
    const checkout = isAbsolute(workspace) ? checkoutOf(workspace) : undefined;
    const scene = sceneOf({
      action,
      rating,
      agent,
      session,
      workspace,
      checkout,
      now: this.#now(),
      facts: this.#facts,
    });
    const survey = { ...this.#inForce(workspace, checkout), scene };
    this.#surveys.set(subject, survey);
    return survey;
  }

  #inForce(workspace: string, checkout: Situation["checkout"]): Listing {
    const own = this.#own.read();
    const listing = { rules: [...own.rules], autopilot: own.autopilot, problems: own.problem ? [own.problem] : [] };
    for (const folder of this.#foldersWithRules(workspace, checkout)) {
      const { rules, problem } = this.#fileIn(folder).read();
      if (problem) listing.problems.push(problem);
      // Whoever wrote the project wrote this file, so it can only tighten.
      for (const rule of rules) if (rule.decision !== "allow") listing.rules.push({ ...rule, workspace: folder });
    }
    return listing;
  }

  /** From the workspace up to its repository's root, and for a worktree the root of its repository too. */
  #foldersWithRules(workspace: string, checkout: Situation["checkout"]): string[] {
    if (!isAbsolute(workspace)) return [];
    const folders = new Set([workspace]);
    if (checkout) {
      const root = native(checkout.root);
      for (let each = workspace; each !== dirname(each) && pathWithin(root, each); each = dirname(each))
        folders.add(each);
      folders.add(root).add(native(checkout.main));
    }
    const isOwn = (folder: string): boolean => join(folder, ".compa") === dirname(this.file);
    return [...folders].filter((folder) => !isOwn(folder) && existsSync(join(folder, ".compa")));
  }

  #fileIn(folder: string): RulesFile {
    if (this.#workspaceFiles.size > MAX_WORKSPACE_FILES) this.#workspaceFiles.clear();
    const file =
      this.#workspaceFiles.get(folder) ?? new RulesFile(join(folder, ".compa", "rules.yaml"), { readOnly: true });
    this.#workspaceFiles.set(folder, file);
    return file;
  }
}
