// OpenCode 2.x: the plugin lives in a background service, once for each directory, and hears every directory's events.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Home } from "@compa/local/home";
import type { Answer } from "../answer.ts";
import { type Conversation, Conversations } from "./conversations.ts";
import { isCoveredByOurRules, isDeniedWithoutUs, type Rule } from "./rule-order.ts";

const COMMAND_MS = 30_000;

/** The fields that the plugin itself reads, of all events together. */
interface Data {
  sessionID?: string;
  id?: string;
  requestID?: string;
  reply?: string;
  name?: string;
  input?: unknown;
  source?: { id: string };
  form?: { id: string; sessionID: string };
}

interface Event {
  type: string;
  location?: { directory: string };
  data?: Data;
}

/** What OpenCode's rules made of a request. A hook may change `effect` and `message`. */
interface Evaluation {
  sessionID: string;
  agent?: string;
  action: string;
  resources: string[];
  effect: string;
  message?: string;
}

interface Session {
  location: { directory: string };
  parentID?: string;
  agent?: string;
  permissions?: Rule[];
}

export interface SecondLineContext {
  location: { directory: string };
  /** 1.x calls `setup` too, without this. */
  event?: { subscribe(options: { signal: AbortSignal }): AsyncIterable<Event> };
  agent: { get(which: { agentID: string }): Promise<{ data: { permissions: Rule[] } }> };
  permission: {
    hook(name: "evaluate", hook: (evaluation: Evaluation) => Promise<void>): Promise<unknown>;
    reply(reply: { sessionID: string; requestID: string; decision: string; message?: string }): Promise<unknown>;
  };
  tool: {
    hook(
      name: "execute.before",
      hook: (call: { sessionID: string; tool: string; input: unknown }) => Promise<void>,
    ): Promise<unknown>;
  };
  session: {
    get(which: { sessionID: string }): Promise<Session>;
    prompt(prompt: { sessionID: string; text: string }): Promise<unknown>;
    interrupt(which: { sessionID: string }): Promise<unknown>;
  };
}

const FORWARDED =
  /^(?:permission|form)\.|^session\.(?:execution\.|text\.(?:delta|ended)|tool\.(?:input\.started|called|success|failed)|inbox\.enqueued|renamed|step\.started)/;

/** A plugin has no call for forms, so OpenCode's own command makes it. That reaches only the shared service. */
async function answerForm(path: string, answer: Answer): Promise<boolean> {
  const note = answer.note ? `?message=${encodeURIComponent(answer.note)}` : "";
  const args =
    answer.kind === "form"
      ? ["POST", `${path}/reply`, "--data", JSON.stringify({ answer: answer.fields })]
      : ["DELETE", path + note];
  await promisify(execFile)(process.execPath, ["api", ...args], { timeout: COMMAND_MS, windowsHide: true });
  return true;
}

/** Refuses what only a rule of ours kept OpenCode from refusing, before there is a dialog or a card. */
export async function keepDenial({ agent, session }: SecondLineContext, evaluation: Evaluation): Promise<void> {
  const { sessionID, action, resources } = evaluation;
  if (!isCoveredByOurRules(action)) return;
  try {
    const { agent: current = "build", permissions = [] } = await session.get({ sessionID });
    const { data } = await agent.get({ agentID: evaluation.agent ?? current });
    if (isDeniedWithoutUs([...data.permissions, ...permissions], action, resources)) evaluation.effect = "deny";
  } catch {
    if (evaluation.effect !== "ask") return;
    evaluation.effect = "deny";
    evaluation.message =
      "Code Compa could not read the permission rules. Try again, or run `compa disconnect opencode`.";
  }
}

export async function startSecondLine(
  context: SecondLineContext,
  home: Home,
): Promise<(() => Promise<void>) | undefined> {
  const { event: events, location, permission, session } = context;
  if (!events) return undefined;

  async function decide(sessionID: string, requestID: string, answer: Answer): Promise<boolean> {
    const decision = answer.kind === "once" ? "once" : "reject";
    await permission.reply({
      sessionID,
      requestID,
      decision,
      ...(answer.note && { message: answer.note }),
    });
    return true;
  }

  function hear(conversation: Conversation, type: string, data: Data): void {
    const { id = "", name = "", input } = data;
    const { calls } = conversation;
    switch (type) {
      case "permission.asked": {
        const event = { type, data, call: calls.get(data.source?.id ?? "") };
        conversation.ask(id, event, (answer) => decide(conversation.id, id, answer));
        return;
      }
      case "form.created": {
        const key = data.form?.id ?? "";
        const answerable = process.argv.includes("--service");
        const path = `/api/session/${conversation.id}/form/${key}`;
        conversation.ask(key, { type, data, answerable }, async (answer) => answerable && answerForm(path, answer));
        return;
      }
      case "permission.replied":
      case "form.replied":
      case "form.cancelled":
        conversation.settled(data.requestID ?? id, data.reply);
        return;
      case "session.tool.input.started":
        calls.set(id, { name });
        return;
      case "session.tool.called":
        calls.set(id, { name: calls.get(id)?.name ?? "a tool", input });
    }
    if (type.startsWith("session.execution.")) conversation.setWorking(type.endsWith(".started"));
    conversation.report({ type, data, call: calls.get(id) });
    if (type === "session.tool.success" || type === "session.tool.failed") calls.delete(id);
  }

  const conversations = new Conversations(home, {
    async find(sessionID) {
      const { location: place, parentID, agent } = await session.get({ sessionID });
      return place.directory === location.directory ? { directory: place.directory, parentID, agent } : undefined;
    },
    controls: ({ id: sessionID }) => ({
      followUp: (text) => session.prompt({ sessionID, text }),
      interrupt: () => session.interrupt({ sessionID }),
    }),
  });

  const closing = new AbortController();
  const forward = async (): Promise<void> => {
    for await (const { type, data, location: place = location } of events.subscribe({ signal: closing.signal })) {
      if (closing.signal.aborted) return;
      const id = data?.sessionID ?? data?.form?.sessionID;
      if (id && (type === "session.deleted" || type === "session.moved")) conversations.forget(id);
      if (!id || !data || place.directory !== location.directory || !FORWARDED.test(type)) continue;
      conversations.with(id, (conversation) => hear(conversation, type, data));
    }
  };
  // Without events, its sessions must not look supervised.
  void forward()
    .catch(() => {})
    .then(() => conversations.close());
  await context.tool.hook("execute.before", ({ sessionID, tool, input }) => conversations.gate(sessionID, tool, input));
  return () => {
    closing.abort();
    return conversations.close();
  };
}
