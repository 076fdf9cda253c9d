// The one gate. No tool runs anywhere else, whether the model or a plan's check calls it.
import { randomUUID } from "node:crypto";
import { relative, sep } from "node:path";
import type { ToolCall } from "@agentclientprotocol/sdk";
import { messageOf } from "@compa/local/errors";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import { cutText } from "@compa/local/text/cut-text";
import { type Facts, rate } from "@compa/risk";
import * as z from "zod";
import { mayChange } from "../machine.ts";
import type { Intent, Running, Showing, Told, Tool } from "../tools/tool.ts";
import { unlessAborted } from "./abort.ts";
import { Denials, diffsOf } from "./denials.ts";
import type { Consent, Person } from "./person.ts";
import { NOT_RUN, UNKNOWN_OUTCOME } from "./prompts.ts";
import { isPlanned } from "./report.ts";
import type { Secrecy } from "./secrecy.ts";
import type { Change } from "./store.ts";
import { finished, type Thread } from "./thread.ts";

const MAX_TOLD_LENGTH = 100_000;
const MAX_SHOWN_READ_LENGTH = 2000;
const MAX_CARD_BYTES = MAX_MESSAGE_BYTES / 4;
/** For a cancelled tool to stop, and say how far it came. */
const GRACE_MS = 3000;

const BARRED = "The person has denied this change, so it was not asked again. Leave it, or call ask or abandon.";
const DENIED = "The person denied this call, and nothing was changed.";

export type Passage<Output = unknown> = {
  told: Told;
  /** Only if it ran, and did not throw. */
  output?: Output;
  /** Absent for a call that is not shown. */
  shown?: ToolCall;
} & (
  | { verdict: "ran"; changes: boolean }
  | { verdict: "denied"; note?: string }
  | { verdict: "refused" | "unanswered" }
);

export interface GateParts {
  workspace: string;
  facts: Facts;
  thread: Thread;
  person: Person;
  secrecy: Secrecy;
  /** Aborted when the turn ends, in whatever way. */
  signal: AbortSignal;
}

/** What the caller stores along with a call's result, which closes the call. */
export function closing({ shown }: Passage): Change {
  return { facts: { underWay: null }, shown: shown && [{ sessionUpdate: "tool_call", ...shown }] };
}

export class Gate {
  readonly #parts: GateParts;
  readonly #denials: Denials;

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#denials = new Denials(parts.workspace, parts.facts);
  }

  /** Throws only if the store fails, and then nothing has run that was not recorded. */
  async pass<Input, Output>(tool: Tool<Input, Output>, given: unknown): Promise<Passage<Output>> {
    const { thread, person, secrecy, signal } = this.#parts;
    if (!tool.readOnly && !mayChange(thread.run)) {
      return this.refuse(tool.name, `${tool.name} needs an approved plan. Until then you can only read. Call plan.`);
    }
    let intent: Intent<Output>;
    try {
      const input = tool.input.safeParse(secrecy.hide(given));
      if (!input.success) {
        const problem = typeof given === "string" ? "It is not a JSON object." : z.prettifyError(input.error);
        return await this.refuse(tool.name, `The input is not valid. Correct it, and call again.\n${problem}`);
      }
      intent = await unlessAborted(tool.prepare(input.data, signal), signal);
    } catch (error) {
      return this.refuse(tool.name, signal.aborted ? NOT_RUN : messageOf(error));
    }

    const call: ToolCall = { toolCallId: randomUUID(), ...this.#withWarning(intent.showing) };
    const isAsked = !this.#isSafe(intent);
    if (isAsked) {
      const obstacle = this.#obstacle(call);
      if (obstacle) return this.refuse(call.title, obstacle);
      const consent = await this.#ask(call);
      if (consent.kind !== "allowed") return this.#turnedDown(call, consent);
    }
    if (signal.aborted) return this.#turnedDown(call, { kind: "unanswered" });

    const changes = !intent.reads;
    if (changes) thread.save({ facts: { underWay: call } });
    // Our own bookkeeping shows as the plan and its progress, and not as calls.
    const isShown = isAsked || call.kind !== "think";
    if (isAsked)
      void person.show({ sessionUpdate: "tool_call_update", toolCallId: call.toolCallId, status: "in_progress" });
    else if (isShown) await person.show({ sessionUpdate: "tool_call", ...call, status: "in_progress" });

    const { told, output } = await this.#run(tool, intent, call);
    if (!told.failed) for (const path of this.#edited(call)) thread.apply({ kind: "edited", path });
    return { verdict: "ran", changes, output, told, shown: isShown ? await this.#finish(call, told) : undefined };
  }

  /** For a call that gets no further than its name. */
  async refuse(title: string, reason: string): Promise<Passage<never>> {
    const told = this.#bounded({ text: cutText(reason, MAX_SHOWN_READ_LENGTH), failed: true });
    const shown = finished({ toolCallId: randomUUID(), title: title.slice(0, 200), kind: "other" }, told);
    await this.#parts.person.show({ sessionUpdate: "tool_call", ...shown });
    return { verdict: "refused", told, shown };
  }

  #isSafe({ reads, mayAct }: Intent<unknown>): boolean {
    const { workspace, facts, thread } = this.#parts;
    if (mayAct && !mayChange(thread.run)) return false;
    return reads?.every((action) => action.kind !== "edit" && rate(action, workspace, facts).level === "low") ?? false;
  }

  #obstacle(showing: Showing): string | undefined {
    if (Buffer.byteLength(JSON.stringify(showing)) > MAX_CARD_BYTES) {
      return "This call is too large to show to the person. Make it in smaller parts.";
    }
    if (showing.content?.some((part) => part.type === "diff" && this.#parts.secrecy.isOverwritten(part))) {
      return "This would replace a key in the file with the mask that you see for it. Edit around that line.";
    }
    return this.#denials.bar(showing) ? BARRED : undefined;
  }

  async #ask(call: ToolCall): Promise<Consent> {
    const { person, signal } = this.#parts;
    await person.show({ sessionUpdate: "tool_call", ...call, status: "pending" });
    const consent = await person.consent(call, signal);
    if (consent.kind === "denied") this.#denials.add(call, consent.note);
    return consent;
  }

  async #turnedDown(call: ToolCall, consent: Exclude<Consent, { kind: "allowed" }>): Promise<Passage<never>> {
    const note = consent.kind === "denied" ? consent.note : undefined;
    const denial = note ? `${DENIED} Their note: ${note}` : `${DENIED} Do not try it again, in this way or another.`;
    const told = this.#bounded({ text: consent.kind === "denied" ? denial : NOT_RUN, failed: true });
    const shown = await this.#finish(call, { text: consent.kind === "denied" ? "Denied." : "Not run.", failed: true });
    return consent.kind === "denied"
      ? { verdict: "denied", note, told, shown }
      : { verdict: "unanswered", told, shown };
  }

  async #run<Input, Output>(
    tool: Tool<Input, Output>,
    intent: Intent<Output>,
    { toolCallId }: ToolCall,
  ): Promise<{ told: Told; output?: Output }> {
    const { person, signal } = this.#parts;
    let isOver = false;
    let isSending = false;
    const running: Running = {
      signal,
      permit: (showing) => this.#permit(showing),
      progress: (text) => {
        // Each replaces the last, so one may be dropped while a slow client is still taking another.
        if (isOver || isSending) return;
        isSending = true;
        const content = [{ type: "content", content: { type: "text", text: this.#bounded({ text }).text } } as const];
        void person.show({ sessionUpdate: "tool_call_update", toolCallId, status: "in_progress", content }).then(() => {
          isSending = false;
        });
      },
    };
    try {
      const output = await unlessAborted(intent.run(running), signal, GRACE_MS);
      return { told: this.#bounded(tool.tell(output)), output };
    } catch (error) {
      const stopped = intent.reads ? NOT_RUN : UNKNOWN_OUTCOME;
      return { told: this.#bounded({ text: signal.aborted ? stopped : messageOf(error), failed: true }) };
    } finally {
      isOver = true;
    }
  }

  async #permit(showing: Showing): Promise<boolean> {
    if (this.#parts.signal.aborted || this.#obstacle(showing)) return false;
    const call = { toolCallId: randomUUID(), ...showing };
    const isAllowed = (await this.#ask(call)).kind === "allowed";
    await this.#finish(call, { text: isAllowed ? "Allowed." : "Not allowed.", failed: !isAllowed });
    return isAllowed;
  }

  async #finish(call: ToolCall, told: Told): Promise<ToolCall> {
    const isLookup = call.kind === "read" || call.kind === "search";
    const shown = finished(call, isLookup ? { ...told, text: cutText(told.text, MAX_SHOWN_READ_LENGTH) } : told);
    const { toolCallId, status, content } = shown;
    await this.#parts.person.show({ sessionUpdate: "tool_call_update", toolCallId, status, content });
    return shown;
  }

  /** Keys are hidden first, since a cut could leave a part of one that no longer matches. */
  #bounded(told: Told): Told {
    return { ...told, text: cutText(this.#parts.secrecy.hide(told.text), MAX_TOLD_LENGTH) };
  }

  #edited(showing: Showing): string[] {
    return diffsOf(showing).map(({ path }) => relative(this.#parts.workspace, path).replaceAll(sep, "/"));
  }

  #withWarning(showing: Showing): Showing {
    const { run } = this.#parts.thread;
    if (run.phase !== "execute" || this.#edited(showing).every((path) => isPlanned(run.work.plan, path)))
      return showing;
    const input = typeof showing.rawInput === "object" ? showing.rawInput : undefined;
    return { ...showing, rawInput: { ...input, description: "This file is not in the approved plan." } };
  }
}
