// One turn: from a prompt until the run is done or has to stop. Each phase has one thing to do next.
import { randomUUID } from "node:crypto";
import type { StopReason } from "@agentclientprotocol/sdk";
import { checksOf, type Ending, mayChange, type Plan, type Work } from "../machine.ts";
import type { Call } from "../model/model.ts";
import { askTool } from "../tools/ask.ts";
import { planTools } from "../tools/plan.ts";
import type { Tool } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { Stop } from "./budget.ts";
import { runCheck, UNANSWERED } from "./checks.ts";
import { closing, Gate, type GateParts, type Passage } from "./gate.ts";
import { APPROVED, ended, repair, sentBack } from "./prompts.ts";
import { Replies, type ReplyParts } from "./reply.ts";
import { evidence, planMarkdown } from "./report.ts";
import { fromUs, resultOf } from "./thread.ts";

export interface TurnParts extends GateParts, ReplyParts {
  toolbox: Toolbox;
  maxRepairs: number;
}

export class Turn {
  readonly #parts: TurnParts;
  readonly #gate: Gate;
  readonly #replies: Replies;
  readonly #tools: Tool[];
  readonly #readOnlyTools: Tool[];
  #openQuestion: string | undefined;

  constructor(parts: TurnParts) {
    this.#parts = parts;
    this.#gate = new Gate(parts);
    this.#replies = new Replies(parts);
    const ask = askTool(parts.person, (text) => {
      this.#openQuestion = text;
    });
    this.#tools = [...planTools(parts.thread), ask, ...parts.toolbox.tools];
    this.#readOnlyTools = this.#tools.filter(({ readOnly }) => readOnly);
  }

  /** Throws what the model or the store throws. The caller settles the thread afterwards. */
  async run(): Promise<StopReason> {
    const { thread, signal } = this.#parts;
    try {
      for (;;) {
        const { run } = thread;
        if (run.phase === "done" && run.outcome !== "answered") await this.#conclude(run);
        if (run.phase === "done" || run.phase === "idle") return signal.aborted ? "cancelled" : "end_turn";
        signal.throwIfAborted();
        if (run.phase === "plan" && run.draft) thread.apply({ kind: "submitted" });
        else if (run.phase === "await_approval") await this.#seekApproval(run.plan);
        else if (run.phase === "verify") await this.#verify(run.work, run.results.length);
        else await this.#step();
      }
    } catch (error) {
      if (signal.aborted) return "cancelled";
      if (!(error instanceof Stop)) throw error;
      await thread.say(error.message);
      return error.reason;
    }
  }

  async #step(): Promise<void> {
    const { thread, budget, signal } = this.#parts;
    const { text, calls, finish } = await this.#replies.next(mayChange(thread.run) ? this.#tools : this.#readOnlyTools);
    if (finish === "refused") throw new Stop("refusal", "The model refused to go on.");
    if (calls.length === 0) {
      if (finish === "length") throw new Stop("max_tokens", 'The model\'s reply was cut off. Say "go on".');
      const isSilent = !text.trim() && !mayChange(thread.run);
      if (isSilent) throw new Stop("end_turn", 'The model gave an empty reply. Say "go on", or try another model.');
      return thread.apply({ kind: "finished" });
    }
    for (const call of calls) {
      const { verdict } = await this.#call(call);
      signal.throwIfAborted();
      if (verdict === "unanswered") throw new Stop("end_turn", UNANSWERED);
      if (this.#openQuestion) throw new Stop("end_turn", this.#openQuestion);
      if (thread.run.phase === "done") return thread.closeCalls();
      budget.requireProgress();
    }
  }

  async #call(call: Call): Promise<Passage> {
    const { thread, budget, instructions } = this.#parts;
    const tool = this.#tools.find(({ name }) => name === call.name);
    const passage = await (tool ? this.#gate.pass(tool, call.input) : this.#refuseUnknown(call));
    const paths = passage.verdict === "ran" ? (passage.shown?.locations ?? []).map(({ path }) => path) : [];
    const text = passage.told.text + (await instructions.newlyMet(paths)) + budget.count(call, passage);
    thread.save({ ...closing(passage), message: resultOf(call, { ...passage.told, text }) });
    return passage;
  }

  #refuseUnknown({ name }: Call): Promise<Passage> {
    const offered = mayChange(this.#parts.thread.run) ? this.#tools : this.#readOnlyTools;
    return this.#gate.refuse(name, `There is no such tool. There are: ${offered.map((tool) => tool.name).join(", ")}.`);
  }

  async #seekApproval(plan: Plan): Promise<void> {
    const { thread, person, signal } = this.#parts;
    const markdown = planMarkdown(plan);
    const call = {
      toolCallId: randomUUID(),
      title: "Approve the plan",
      kind: "switch_mode" as const,
      rawInput: { plan: markdown },
      content: [{ type: "content" as const, content: { type: "text" as const, text: markdown } }],
    };
    await person.show({ sessionUpdate: "tool_call", ...call, status: "pending" });
    const consent = await person.consent(call, signal);
    const status = consent.kind === "allowed" ? "completed" : "failed";
    await person.show({ sessionUpdate: "tool_call_update", toolCallId: call.toolCallId, status });
    thread.save({ shown: [{ sessionUpdate: "tool_call", ...call, status }] });
    if (consent.kind === "allowed") return thread.apply({ kind: "approved" }, () => ({ message: fromUs(APPROVED) }));
    if (consent.kind === "unanswered") throw new Stop("end_turn", UNANSWERED);
    thread.apply({ kind: "sent_back" }, () => ({ message: fromUs(sentBack(consent.note)) }));
    if (!consent.note) throw new Stop("end_turn", "What should change in the plan?");
  }

  async #verify(work: Work, index: number): Promise<void> {
    const { thread, maxRepairs } = this.#parts;
    const check = checksOf(work.plan)[index];
    if (!check) throw new Error("The stored run has a check that its plan lacks. Start a new session.");
    const result = await runCheck(check, { ...this.#parts, gate: this.#gate });
    thread.apply({ kind: "checked", result, maxRepairs }, (run) =>
      run.phase === "execute" ? { message: fromUs(repair(check, result, maxRepairs - run.work.repairs)) } : {},
    );
  }

  async #conclude(ending: Ending): Promise<void> {
    const { thread } = this.#parts;
    const text = evidence(ending);
    thread.save({ message: fromUs(ended(text)) });
    await thread.say(text);
  }
}
