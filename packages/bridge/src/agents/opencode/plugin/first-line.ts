// OpenCode 1.x: the plugin lives in the terminal's own process.
import type { Home } from "@compa/local/home";
import type { Answer } from "../answer.ts";
import { type Conversation, Conversations, type SessionInfo } from "./conversations.ts";

interface Call {
  url: string;
  body?: object;
}

interface Result<Data> {
  data?: Data;
  error?: unknown;
  response: { status: number };
}

export interface FirstLineContext {
  worktree: string;
  /** The public client cannot deny with a message or answer a question. */
  client: { _client: { get(call: Call): Promise<Result<SessionInfo>>; post(call: Call): Promise<Result<unknown>> } };
}

interface Message {
  id: string;
  role: string;
  summary?: unknown;
  agent?: string;
  model?: { providerID: string; modelID: string; variant?: string };
}

/** The fields that the plugin itself reads, of all events together. */
interface Properties {
  sessionID?: string;
  id?: string;
  requestID?: string;
  reply?: string;
  partID?: string;
  info?: Message;
  status?: { type: string };
  tool?: { callID: string };
  part?: { id: string; type: string; messageID: string; callID?: string; state?: { status: string } };
}

/** What a session is in the middle of. All else that OpenCode writes is history: a fork, a compaction, a pruning. */
interface Turn {
  prompt?: Message;
  reply?: string;
  text?: string;
  note?: { text: string; sent: boolean };
}

const FORWARDED = /^(?:message|permission|question|todo)\.|^session\.(?:status|error|updated)$/;

export function startFirstLine({ client: { _client: http }, worktree }: FirstLineContext, home: Home) {
  const turns = new WeakMap<Conversation, Turn>();

  function turnOf(conversation: Conversation): Turn {
    const turn = turns.get(conversation) ?? {};
    turns.set(conversation, turn);
    return turn;
  }

  /** False if there is no such thing any more. */
  async function post(url: string, body?: object): Promise<boolean> {
    const { error, response } = await http.post({ url, body });
    if (error && response.status !== 404) throw new Error(JSON.stringify(error));
    return !error;
  }

  async function say(conversation: Conversation, text: string): Promise<void> {
    // Left out, they would be the defaults, and a follow-up would take the session out of plan mode.
    const { agent, model } = turnOf(conversation).prompt ?? {};
    const body = { agent, model, variant: model?.variant, parts: [{ type: "text", text }] };
    if (!(await post(`/session/${conversation.id}/prompt_async`, body))) throw new Error("the session is gone.");
  }

  function decide(id: string, answer: Answer): Promise<boolean> {
    const body = answer.kind === "once" ? { reply: "once" } : { reply: "reject", message: answer.note };
    return post(`/permission/${id}/reply`, body);
  }

  /** A dismissal takes no message and ends the turn, so its note is sent as the next prompt. */
  async function respond(conversation: Conversation, id: string, answer: Answer): Promise<boolean> {
    const turn = turnOf(conversation);
    turn.note = answer.note && !conversation.subagent ? { text: answer.note, sent: false } : undefined;
    const taken = await (answer.kind === "answers"
      ? post(`/question/${id}/reply`, { answers: answer.answers })
      : post(`/question/${id}/reject`));
    if (!taken) turn.note = undefined;
    return taken;
  }

  function isNew(conversation: Conversation, { part }: Properties): boolean {
    const turn = turnOf(conversation);
    const inReply = conversation.working && part?.messageID === turn.reply;
    if (part?.type === "text" && inReply) turn.text = part.id;
    if (part?.type !== "tool") return part?.type === "text" && inReply;
    const ended = part.state?.status === "completed" || part.state?.status === "error";
    return (ended && conversation.calls.delete(part.callID ?? "")) || inReply;
  }

  function hear(conversation: Conversation, type: string, data: Properties): void {
    const turn = turnOf(conversation);
    switch (type) {
      case "permission.asked":
      case "question.asked": {
        const event = { type, data, call: conversation.calls.get(data.tool?.callID ?? ""), worktree };
        const { id = "" } = data;
        const isQuestion = type === "question.asked";
        conversation.ask(id, event, (answer) => (isQuestion ? respond(conversation, id, answer) : decide(id, answer)));
        return;
      }
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        conversation.settled(data.requestID ?? "", data.reply);
        return;
      case "message.updated":
        // Ids ascend with time.
        if (data.info?.role === "user" && data.info.id > (turn.prompt?.id ?? "")) turn.prompt = data.info;
        if (data.info?.role === "assistant" && !data.info.summary) turn.reply = data.info.id;
        return;
      case "message.part.updated":
        if (isNew(conversation, data)) conversation.report({ type, data });
        return;
      case "message.part.delta":
        if (data.partID === turn.text) conversation.report({ type, data });
        return;
      case "session.status":
        conversation.setWorking(data.status?.type !== "idle");
    }
    const report = (): void => conversation.report({ type, data });
    if (type !== "session.status" || conversation.working || !turn.note) report();
    else if (!turn.note.sent) {
      // For the person, the turn goes on.
      turn.note.sent = true;
      say(conversation, turn.note.text).catch(() => {
        turn.note = undefined;
        report();
      });
    }
  }

  const conversations = new Conversations(home, {
    find: async (id) => (await http.get({ url: `/session/${id}` })).data,
    controls: (conversation) => ({
      followUp: (text) => say(conversation, text),
      interrupt() {
        turnOf(conversation).note = undefined;
        return post(`/session/${conversation.id}/abort`);
      },
    }),
  });

  return {
    async event({ event: { type, properties } }: { event: { type: string; properties?: Properties } }) {
      const id = properties?.sessionID;
      if (id && type === "session.deleted") conversations.forget(id);
      if (id && FORWARDED.test(type)) conversations.with(id, (conversation) => hear(conversation, type, properties));
    },
    /** Only a prompt that is really sent comes here, while events also tell of copies. */
    async "chat.message"({ sessionID }: { sessionID: string }, sent: { message: Message; parts: object[] }) {
      conversations.with(sessionID, (conversation) => {
        const turn = turnOf(conversation);
        // A note already shows with its request, and is no sign of anyone at the desk.
        const parts = turn.note?.sent ? [] : sent.parts.filter((part) => "text" in part);
        turn.note = undefined;
        conversation.report({ type: "chat.message", data: { id: sent.message.id, agent: sent.message.agent, parts } });
      });
    },
    async "tool.execute.before"(call: { sessionID: string; callID: string; tool: string }, input: { args: unknown }) {
      conversations.with(call.sessionID, ({ calls }) => calls.set(call.callID, { name: call.tool, input: input.args }));
      await conversations.gate(call.sessionID, call.tool, input.args);
    },
    dispose: () => conversations.close(),
  };
}
