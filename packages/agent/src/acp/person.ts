// The person, as an ACP client stands for them.
import type { AgentContext, ClientCapabilities, SessionUpdate } from "@agentclientprotocol/sdk";
import { NOTE_KEY, PHASE_KEY, TAKES_NOTE_KEY } from "@compa/local/contracts/acp-meta";
import { cutText } from "@compa/local/text/cut-text";
import { unlessAborted } from "../run/abort.ts";
import type { Person } from "../run/person.ts";
import type { Secrecy } from "../run/secrecy.ts";
import { said } from "../run/thread.ts";

const MAX_WORDS_LENGTH = 50_000;

function wordsIn(value: unknown): string | undefined {
  return typeof value === "string" ? cutText(value.trim(), MAX_WORDS_LENGTH) || undefined : undefined;
}

export function acpPerson(client: AgentContext, can: ClientCapabilities, sessionId: string, secrecy: Secrecy): Person {
  /** The message that was shown last, unless a call or a prompt has come since. */
  let openMessage: string | null | undefined;
  /** A client that ignores ids runs two messages together. */
  const setApart = (update: SessionUpdate): SessionUpdate => {
    const isNewTurn = update._meta?.[PHASE_KEY] === "research" || update.sessionUpdate === "user_message_chunk";
    if (isNewTurn || update.sessionUpdate === "tool_call") openMessage = undefined;
    if (update.sessionUpdate !== "agent_message_chunk" || update.content.type !== "text") return update;
    const follows = openMessage !== undefined && openMessage !== update.messageId;
    openMessage = update.messageId;
    return follows ? { ...update, content: { type: "text", text: `\n\n${update.content.text}` } } : update;
  };
  const show = (update: SessionUpdate): Promise<void> =>
    client.notify("session/update", { sessionId, update: secrecy.hide(setApart(update)) }).catch(() => {});
  return {
    show,

    notice(text) {
      void show(can.session?.notices ? { sessionUpdate: "notice", severity: "info", title: text } : said(text));
    },

    async consent(call, signal) {
      const [allow, deny] = call.kind === "switch_mode" ? ["Approve", "Send back"] : ["Allow", "Deny"];
      try {
        signal.throwIfAborted();
        const asking = client.request(
          "session/request_permission",
          {
            sessionId,
            toolCall: secrecy.hide(call),
            options: [
              { optionId: "allow", name: allow, kind: "allow_once" },
              { optionId: "deny", name: deny, kind: "reject_once" },
            ],
            _meta: { [TAKES_NOTE_KEY]: true },
          },
          { cancellationSignal: signal },
        );
        const { outcome, _meta } = await unlessAborted(asking, signal);
        const chosen = outcome.outcome === "selected" && !signal.aborted ? outcome.optionId : undefined;
        if (chosen === "allow") return { kind: "allowed" };
        return chosen === "deny" ? { kind: "denied", note: wordsIn(_meta?.[NOTE_KEY]) } : { kind: "unanswered" };
      } catch {
        return { kind: "unanswered" };
      }
    },

    async answer(question, options, signal) {
      if (!can.elicitation?.form) return undefined;
      const text = { type: "string", description: question } as const;
      // Clients know a field that ends in `_custom` as the way to answer the one before it in other words.
      const other = { type: "string", title: "Or in your own words" } as const;
      const properties = {
        answer: text,
        ...(options.length > 0 && { answer: { ...text, enum: options }, answer_custom: other }),
      };
      try {
        const asking = client.request(
          "elicitation/create",
          { sessionId, mode: "form", message: question, requestedSchema: { type: "object", properties } },
          { cancellationSignal: signal },
        );
        const reply = await unlessAborted(asking, signal);
        const given: unknown[] = reply.action === "accept" && reply.content ? Object.values(reply.content) : [];
        return given.flatMap((value) => wordsIn(value) ?? []).join("\n") || undefined;
      } catch {
        return undefined;
      }
    },
  };
}
