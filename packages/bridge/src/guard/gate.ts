// The one gate before every tool call, for every agent that has such a point.
import { Effect, Level, type Option, type Request, State } from "@compa/proto/request";
import type { AgentHost, HookCall, HookReply } from "../agents/adapter.ts";
import type { Sighting } from "../inbox/desk.ts";
import { ALLOW, chosenOption, DENY, DESK, denialNote, option } from "../inbox/options.ts";
import type { Closing } from "../inbox/request.ts";
import type { Judgement } from "../policy/policy.ts";
import type { SessionHandle } from "../sessions/handle.ts";
import type { Approach, Passage } from "./approach.ts";
import { dropClearance, grantClearance } from "./clearances.ts";
import { isOurMcpTool } from "./own-tools.ts";
import { PAUSED, ruleNote, UNCHECKED, unansweredNote, whyGuarded } from "./reasons.ts";

/** For a rating or a checkpoint, which take far less unless the bridge hangs. */
export const STEP_MS = 15_000;
const RESUMED: Closing = { state: State.WITHDRAWN, reason: "Resumed." };
const HELD_BEFORE = "It was held before the bridge restarted.";
const HIDING: Sighting = { kind: "hiding-prompt", lastInputAt: undefined };

export type GateHost = Pick<AgentHost, "log" | "now" | "isAway" | "guardsCritical">;

interface Hold {
  stage: string;
  options: Option[];
  heldBecause?: string;
  fallback?: HookReply;
  look(): Sighting;
}

/** One action's way through the gate. */
class Crossing {
  readonly #host: GateHost;
  readonly #call: HookCall;
  readonly #session: SessionHandle;
  readonly #approach: Approach;
  /** What a failure must lead to, from what is known so far. */
  #ifBroken: Passage;

  constructor(host: GateHost, call: HookCall, session: SessionHandle, approach: Approach) {
    this.#host = host;
    this.#call = call;
    this.#session = session;
    this.#approach = approach;
    this.#ifBroken = this.#unanswered(UNCHECKED);
  }

  async run(): Promise<Passage> {
    try {
      // Rules and Pause may change during a hold, so an action that is released starts again.
      for (let round = 0; ; round++) {
        const passage = await this.#decide(round);
        if (passage) return passage;
      }
    } catch (error) {
      this.#host.log.warn(`An action could not be checked or shown: ${error}`);
      return this.#ifBroken;
    }
  }

  /** Undefined once a pause has ended. */
  async #decide(round: number): Promise<Passage | undefined> {
    this.#wait(this.#session.paused ? this.#unanswered(PAUSED).reply : undefined);
    const judged = await this.#session.judge(this.#approach.action);
    if (!judged) return {};
    if (judged.ruling.decision === "deny") return this.#forbid(judged);
    // A card from before a restart is seen to its end, since it may have been denied while the hook was away.
    const hasCard = (stage: string): boolean => this.#call.hasAsked(this.#session, stage);
    if (this.#session.paused || hasCard(`pause:${round}`)) return this.#pause(judged, round);
    const because = whyGuarded(this.#host, judged) || (hasCard("guard") ? HELD_BEFORE : "");
    if (because) return this.#guard(judged, because);
    this.#ifBroken = {};
    const answered = await this.#offer(judged);
    if (answered) return answered;
    if (this.#session.paused) return undefined;
    await this.#session.protect(judged.subject);
    return {};
  }

  async #forbid(judged: Judgement): Promise<Passage> {
    const refusal = this.#refuse(ruleNote(judged));
    this.#ifBroken = refusal;
    // The rule settles it at once, which puts it in the audit.
    await this.#hold({ stage: "rule", options: [DENY], fallback: refusal.reply, look: () => HIDING });
    return refusal;
  }

  async #pause(judged: Judgement, round: number): Promise<Passage | undefined> {
    const look = (): Sighting => (this.#session.paused ? { kind: "waiting" } : { kind: "over", closing: RESUMED });
    const request = await this.#holdAlone(`pause:${round}`, PAUSED, look);
    if (request?.status?.reason === RESUMED.reason) return undefined;
    return this.#answered(request) ?? this.#giveUp(judged, PAUSED);
  }

  async #guard(judged: Judgement, because: string): Promise<Passage> {
    const { ask, promptIsRaced } = this.#approach;
    if (promptIsRaced) return this.#giveUp(judged, because);
    const request = await this.#holdAlone("guard", because, () => (ask ? HIDING : { kind: "no-desk" }));
    return this.#answered(request) ?? this.#giveUp(judged, because);
  }

  /** For an agent with no permission hook, this is the only place where a person or a rule can answer. */
  async #offer({ risk, ruling }: Judgement): Promise<Passage | undefined> {
    const { allow, heldWhileAway: label } = this.#approach;
    if (!label || this.#session.stopping) return undefined;
    const asks = ruling.decision === "allow" ? allow : this.#host.isAway() && risk.level !== Level.LOW;
    if (!asks) return undefined;
    const detail = "It then runs, or asks at the desk, as its own settings say.";
    const options = [...(allow ? [ALLOW] : []), DENY, option("desk", `Leave it to ${label}`, Effect.DESK, detail)];
    return this.#answered(await this.#hold({ stage: "", options, look: () => HIDING }));
  }

  /** A request that nothing but our hook keeps from running. */
  #holdAlone(stage: string, heldBecause: string, look: Hold["look"]): Promise<Request | undefined> {
    this.#ifBroken = this.#unanswered(heldBecause);
    const options = [ALLOW, DENY, ...(this.#approach.ask ? [DESK] : [])];
    return this.#hold({ stage, options, heldBecause, fallback: this.#ifBroken.reply, look });
  }

  #hold({ stage, options, heldBecause, fallback, look }: Hold): Promise<Request | undefined> {
    const { action, shown, reason, subagent, abandoned } = this.#approach;
    this.#wait(fallback);
    return this.#call.ask(this.#session, {
      stage,
      fallback,
      mayHidePrompt: true,
      look() {
        const closing = abandoned?.();
        return closing ? { kind: "over", closing } : look();
      },
      draft: () => {
        const waitMs = Math.max(Math.floor(this.#deadline - this.#host.now()), 1);
        return { action: shown?.() ?? action, options, reason, subagent, heldBecause, waitMs };
      },
    });
  }

  #answered(request: Request | undefined): Passage | undefined {
    const effect = request && chosenOption(request)?.effect;
    if (effect === Effect.DENY) return this.#refuse(denialNote(request));
    if (!request || effect !== Effect.ALLOW) return undefined;
    grantClearance(this.#session, this.#approach.action, request, this.#host.now());
    return { reply: this.#approach.allow };
  }

  /** The desk may yet allow it, and we would not hear in time to take a checkpoint. */
  async #giveUp({ subject }: Judgement, because: string): Promise<Passage> {
    const passage = this.#unanswered(because);
    this.#wait(passage.reply);
    if (!passage.refused) await this.#session.protect(subject);
    return passage;
  }

  #unanswered(because: string): Passage {
    const { ask } = this.#approach;
    return ask ? { reply: ask(because) } : this.#refuse(unansweredNote(because));
  }

  #refuse(note: string): Passage {
    return { reply: this.#approach.deny(note), refused: true };
  }

  get #deadline(): number {
    return this.#call.startedAt + this.#approach.limitMs;
  }

  #wait(fallback: HookReply | undefined): void {
    this.#call.waitUntil(Math.min(this.#host.now() + STEP_MS, this.#deadline), fallback);
  }
}

/** Applies deny rules, Pause, the guard and the checkpoint to an action, in that order. It never rejects. */
export async function passGate(
  host: GateHost,
  call: HookCall,
  session: SessionHandle,
  approach: Approach,
): Promise<Passage> {
  const { kind } = approach.action;
  // These only put a card on the phone, and one of them takes a command as its input.
  if (kind.case === "tool" && isOurMcpTool(kind.value.name, kind.value.server)) return {};
  dropClearance(session, approach.action);
  return new Crossing(host, call, session, approach).run();
}
