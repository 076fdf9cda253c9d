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
  thenSay?: string;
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

  function reply(conversation: Conversation, url: string, answer: Answer): Promise<boolean> {
    if (answer.kind === "form") return Promise.resolve(false);
    if (url.startsWith("/permission")) {
      return post(
        `${url}/reply`,
        answer.kind === "reject" ? { reply: "reject", message: answer.message } : { reply: "once" },
      );
    }
    // A dismissal takes no message, and ends the turn.
    turnOf(conversation).thenSay =
      answer.kind === "reject" ? answer.message : answer.kind === "answers" ? answer.thenSay : "";
    return answer.kind === "answers" ? post(`${url}/reply`, { answers: answer.answers }) : post(`${url}/reject`);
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
        const url = `/${type.replace(".asked", "")}/${data.id}`;
        conversation.ask(data.id ?? "", event, (answer) => reply(conversation, url, answer));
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
    conversation.report({ type, data });
    if (conversation.working || !turn.thenSay) return;
    say(conversation, turn.thenSay).catch(() => {});
    turn.thenSay = undefined;
  }

  const conversations = new Conversations(home, {
    find: async (id) => (await http.get({ url: `/session/${id}` })).data,
    controls: (conversation) => ({
      followUp: (text) => say(conversation, text),
      interrupt: () => post(`/session/${conversation.id}/abort`),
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
        const parts = sent.parts.filter((part) => "text" in part);
        conversation.report({ type: "chat.message", data: { id: sent.message.id, agent: sent.message.agent, parts } });
      });
    },
    async "tool.execute.before"(call: { sessionID: string; callID: string; tool: string }, input: { args: unknown }) {
      conversations.with(call.sessionID, ({ calls }) => calls.set(call.callID, { name: call.tool, input: input.args }));
    },
    dispose: () => conversations.close(),
  };
}
