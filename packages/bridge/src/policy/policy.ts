import { create } from "@bufbuild/protobuf";
import {
  type Action,
  type Details,
  DetailsSchema,
  Effect,
  type Option,
  type Request,
  type Risk,
} from "@compa/proto/request";
import { enrich } from "@compa/risk";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import { lastingAllow } from "../inbox/options.ts";
import type { Rules, Ruling } from "../rules/rules.ts";
import { Rater } from "./rating.ts";
import { combine, hasNotes, ratedParts, toRisk } from "./risk.ts";
import type { Source, Subject } from "./subject.ts";

const NO_RULING: Ruling = { decision: "none", ruleId: "", words: "" };
const STRICTEST_FIRST = ["deny", "ask", "none", "allow"];
/** Of an edit with more paths, the card says nothing about undo. */
const MAX_COVERED_PARTS = 20;
const FOR_SESSION = "allow-session";

export interface Judgement {
  action: Action;
  subject: Subject;
  /** One for each path of an edit, and otherwise one. */
  parts: Subject[];
  risk: Risk;
  ruling: Ruling;
  /** Its rating says all that it does, so one rule could stand for it. */
  isPlain: boolean;
}

export interface PolicyParts {
  compaHome: string;
  ratingThread: string;
  rules: Rules;
  checkpoints: Checkpoints;
  isPaused(): boolean;
}

/** What the rating, the rules and the checkpoints say of an action. */
export class Policy {
  readonly #parts: PolicyParts;
  readonly #rater: Rater;

  constructor(parts: PolicyParts) {
    this.#parts = parts;
    this.#rater = new Rater(parts.compaHome, parts.ratingThread);
  }

  /** Undefined for a question or a plan. */
  async judge({ agent, agentLabel, session, workspace }: Source, action: Action): Promise<Judgement | undefined> {
    const subjects: Subject[] = [];
    for (const part of ratedParts(action)) {
      const rating = await this.#rater.rate(part, workspace);
      subjects.push({ agent, agentLabel, session, workspace, action: part, rating });
    }
    if (!subjects[0]) return undefined;
    const noted = hasNotes(action);
    const rating = combine(
      subjects.map((subject) => subject.rating),
      noted,
    );
    const [ruling = NO_RULING] = subjects
      .map((subject) => this.#parts.rules.decide(subject))
      .sort((a, b) => STRICTEST_FIRST.indexOf(a.decision) - STRICTEST_FIRST.indexOf(b.decision));
    const isPlain = !noted && subjects.length === 1;
    const needsPerson = ruling.decision === "allow" && (noted || this.#parts.isPaused());
    return {
      action,
      subject: isPlain ? subjects[0] : { ...subjects[0], rating },
      parts: subjects,
      risk: toRisk(rating),
      ruling: needsPerson ? NO_RULING : ruling,
      isPlain,
    };
  }

  /** A card's options, with those that make a rule in place of the agent's own. */
  withRuleOptions(options: Option[], { subject, ruling, isPlain }: Judgement): Option[] {
    const mayAllow =
      isPlain &&
      ruling.decision === "none" &&
      options.some(({ effect, lasting }) => effect === Effect.ALLOW && !lasting);
    const proposal = mayAllow && this.#parts.rules.propose(subject);
    if (!proposal) return options;
    const ours = [
      ...(subject.session ? [lastingAllow(FOR_SESSION, "Allow for this session", proposal.words)] : []),
      lastingAllow("allow-always", "Always allow", proposal.words),
    ].map((option) => ({ ...option, makesRule: true }));
    return [...options.filter(({ id }) => !ours.some((option) => option.id === id)), ...ours];
  }

  /** Returns the function that adds the rule which this option showed. */
  async prepareRule(request: Request, option: Option): Promise<() => void> {
    const judgement = request.action && (await this.judge(request, request.action));
    const proposal = judgement && this.#parts.rules.propose(judgement.subject);
    return () => {
      if (!judgement || proposal?.words !== option.detail) {
        throw new ConnectError("That rule no longer fits this action. Choose Allow or Deny.", Code.FailedPrecondition);
      }
      this.#parts.rules.accept(proposal, option.id === FOR_SESSION ? "session" : "always", judgement.subject);
    };
  }

  /** Undefined if there is nothing to add. */
  async details({ subject, parts, risk }: Judgement): Promise<Details | undefined> {
    const [counted, ...covers] = await Promise.all([
      enrich(subject.rating, subject.workspace, this.#rater.facts),
      ...(parts.length <= MAX_COVERED_PARTS ? parts : []).map((part) => this.#parts.checkpoints.cover(part)),
    ]);
    const [undo] = covers.sort((a, b) => (b?.cover ?? 0) - (a?.cover ?? 0));
    const texts = risk.reasons.map(({ text }, index) => counted.reasons[index]?.text ?? text);
    const reasons = texts.some((text, index) => text !== risk.reasons[index]?.text) ? texts : [];
    return undo || reasons.length > 0 ? create(DetailsSchema, { reasons, undo }) : undefined;
  }
}
