import { randomUUID } from "node:crypto";
import { messageOf } from "@compa/local/errors";
import { Effect } from "@compa/proto/request";
import * as z from "zod/mini";
import { chosenOption, DESK, planOptions } from "../../inbox/options.ts";
import { ANSWERED_AT_DESK } from "../../inbox/request.ts";
import type { SessionHandle } from "../../sessions/handle.ts";
import { action } from "../actions.ts";
import { OUR_MESSAGE } from "./items.ts";
import type { Link } from "./link.ts";
import type { Item, Settings } from "./protocol.ts";

const terminalsSchema = z.object({ data: z.array(z.object({ itemId: z.string(), processId: z.string() })) });

function notTaken(error: unknown): string {
  return `Codex did not take it: ${messageOf(error)}.`;
}

/** What we say to one thread in the person's name. */
export class Steering {
  readonly #link: Link;
  readonly #session: SessionHandle;
  readonly #threadId: string;
  #plan: AbortController | undefined;

  constructor(link: Link, session: SessionHandle, threadId: string) {
    this.#link = link;
    this.#session = session;
    this.#threadId = threadId;
  }

  steer(expectedTurnId: string, text: string): Promise<unknown> {
    return this.#say("turn/steer", text, { expectedTurnId });
  }

  /** It names no setting, so the turn runs in the mode that was chosen at the desk. */
  async followUp(id: string, text: string): Promise<void> {
    // Unmarked, since the session expects to hear its follow-up back.
    const unmarked = { clientUserMessageId: null };
    await this.#say("turn/start", text, unmarked).catch((error) => this.#session.followUpFailed(id, notTaken(error)));
  }

  /** Codex would leave the turn's commands running in the background. */
  async interrupt(turnId: string, runningItems: string[]): Promise<void> {
    const threadId = this.#threadId;
    await this.#link.call("turn/interrupt", { threadId, turnId });
    const { data } = terminalsSchema.parse(await this.#link.call("thread/backgroundTerminals/list", { threadId }));
    for (const { processId } of data.filter(({ itemId }) => runningItems.includes(itemId))) {
      await this.#link.call("thread/backgroundTerminals/terminate", { threadId, processId });
    }
  }

  /** A plan is no request of the daemon's: the turn has ended, and an answer starts the next one. */
  async offerPlan(plan: Item, settings: () => Settings | undefined): Promise<void> {
    this.withdrawPlan();
    this.#plan = new AbortController();
    const request = await this.#session.ask({
      key: `plan:${plan.id}`,
      signal: this.#plan.signal,
      explainExit: () => ANSWERED_AT_DESK,
      draft: () => ({
        action: action({ case: "plan", value: { markdown: plan.text } }),
        options: [...planOptions("Codex leaves plan mode, and asks for approvals as it did before."), DESK],
      }),
    });
    const status = request?.status;
    // After a restart, the same plan gives the answer that was acted on before.
    if (!request || !status?.answer || status.delivered || status.reason) return;
    const notes = status.answer.text.trim();
    try {
      if (chosenOption(request)?.effect === Effect.ALLOW) await this.#implement(settings());
      else if (notes) await this.#say("turn/start", notes);
      this.#session.delivered(request.id);
    } catch (error) {
      this.#session.delivered(request.id, notTaken(error));
    }
  }

  withdrawPlan(): void {
    this.#plan?.abort();
  }

  /** A mode comes with a model and an effort, so we repeat the thread's own. */
  #implement(current: Settings | undefined): Promise<unknown> {
    const settings = { ...current?.collaborationMode.settings, model: current?.model, developer_instructions: null };
    return this.#say("turn/start", "Implement the plan.", { collaborationMode: { mode: "default", settings } });
  }

  #say(method: string, text: string, more: object = {}): Promise<unknown> {
    const message = { clientUserMessageId: OUR_MESSAGE + randomUUID(), input: [{ type: "text", text }] };
    return this.#link.call(method, { threadId: this.#threadId, ...message, ...more });
  }
}
