import { isDeepStrictEqual } from "node:util";
import { create } from "@bufbuild/protobuf";
import type { AnswerRequest } from "@compa/proto/inbox";
import {
  type Action,
  ActionSchema,
  type Answer,
  AnswerSchema,
  Effect,
  type Option,
  type Request,
} from "@compa/proto/request";
import type { Checkpoints } from "../checkpoints/checkpoints.ts";
import type { Log } from "../log.ts";
import type { Judgement, Policy } from "../policy/policy.ts";
import type { Source, Subject } from "../policy/subject.ts";
import type { Caller } from "../server/access.ts";
import { findOption } from "./given-answer.ts";
import type { Answered, Inbox } from "./inbox.ts";
import { chosenOption } from "./options.ts";
import { checkCommandLength, type Draft } from "./request.ts";

/** A request that is answered sooner than this needs no details. */
const DETAILS_DELAY_MS = 30;
const USUAL_COMMAND = "git status && npm test";

interface Parts {
  inbox: Inbox;
  log: Log;
  policy(): Promise<Policy>;
  checkpoints(): Promise<Checkpoints>;
}

/** A request, and what the policy said of it when it was asked. */
export interface Admitted {
  request: Request;
  judgement: Judgement | undefined;
}

function oneTime(options: readonly Option[], wanted: Effect): Option | undefined {
  return options.find(({ effect, lasting }) => effect === wanted && !lasting);
}

function ruleAnswer({ options, heldBecause }: Draft, { ruling }: Judgement): Answer | undefined {
  const { decision, ruleId, words } = ruling;
  const denies = decision === "deny";
  if (!denies && (decision !== "allow" || heldBecause)) return undefined;
  const option = oneTime(options, denies ? Effect.DENY : Effect.ALLOW);
  const name = ruleId === "autopilot" ? ruleId : `the rule "${words}"`;
  const text = denies ? `A rule of the user's forbids this: ${words}` : "";
  return option && create(AnswerSchema, { optionId: option.id, text, by: { name, ruleId } });
}

/** The way into the inbox and out of it: through the rating and the rules, and past a checkpoint. */
export class Intake {
  readonly #parts: Parts;
  #isWarm = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async judge(source: Source, action: Action): Promise<Judgement | undefined> {
    return (await this.#parts.policy()).judge(source, action);
  }

  /** Loads the rating and the rules while an agent's model thinks, so that its first action need not wait for them. */
  warmUp(source: Source): void {
    if (this.#isWarm) return;
    this.#isWarm = true;
    const action = create(ActionSchema, { kind: { case: "shell", value: { command: USUAL_COMMAND } } });
    // The first real action reports a failure.
    setImmediate(() => this.judge(source, action).catch(() => {}));
  }

  /** Opens the request with this id, unless it was opened before. A rule may have answered it already. */
  async open(id: string, makeDraft: () => Draft & { judged?: Judgement }): Promise<Admitted> {
    const { inbox } = this.#parts;
    const known = inbox.find(id);
    if (known) return { request: known, judgement: known.action && (await this.judge(known, known.action)) };
    const { judged, ...draft } = makeDraft();
    checkCommandLength(draft.action);
    const policy = await this.#parts.policy();
    const isJudged = judged && isDeepStrictEqual(judged.action, draft.action);
    const judgement = isJudged ? judged : await policy.judge(draft, draft.action);
    if (!judgement || draft.demo)
      return { request: inbox.open(id, { ...draft, risk: judgement?.risk }), judgement: undefined };

    const { risk, ruling } = judgement;
    const answer = ruleAnswer(draft, judgement);
    const options = answer ? draft.options : policy.withRuleOptions(draft.options, judgement);
    const heldBecause = draft.heldBecause || (ruling.decision === "ask" ? `A rule asks for this: ${ruling.words}` : "");
    const request = inbox.open(id, { ...draft, risk, options, heldBecause }, answer);
    if (!answer) setTimeout(() => this.#addDetails(id, policy, judgement), DETAILS_DELAY_MS).unref();
    return { request, judgement };
  }

  async answer(given: AnswerRequest, caller: Caller): Promise<Answered> {
    const request = this.#parts.inbox.get(given.requestId, caller);
    const option = findOption(request, given.optionId);
    const makeRule = option.makesRule ? await (await this.#parts.policy()).prepareRule(request, option) : undefined;
    return this.#parts.inbox.answer(given, caller, makeRule);
  }

  /** A settled request as its asker should read it, once that may go ahead. */
  async release(settled: Request, { judgement }: Admitted): Promise<Request> {
    const chosen = chosenOption(settled);
    if (chosen?.effect === Effect.ALLOW && judgement) await this.protect(judgement.subject);
    const plain = chosen?.makesRule && oneTime(settled.options, Effect.ALLOW);
    if (!plain || !settled.status?.answer) return settled;
    return { ...settled, status: { ...settled.status, answer: { ...settled.status.answer, optionId: plain.id } } };
  }

  async protect(subject: Subject): Promise<void> {
    await (await this.#parts.checkpoints()).beforeAction(subject);
  }

  async #addDetails(id: string, policy: Policy, judgement: Judgement): Promise<void> {
    const { inbox, log } = this.#parts;
    try {
      const details = inbox.isPending(id) && (await policy.details(judgement));
      if (details) inbox.addDetails(id, details);
    } catch (error) {
      log.error("Could not add details to a request", error);
    }
  }
}
