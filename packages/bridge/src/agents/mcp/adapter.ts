import { create } from "@bufbuild/protobuf";
import { Effect, QuestionSchema, type Request } from "@compa/proto/request";
import { ALLOW, chosenOption, DENY, questionOptions } from "../../inbox/options.ts";
import type { Asking } from "../../sessions/handle.ts";
import { action, shellAction, toolAction } from "../actions.ts";
import type { Adapter, AgentHost, HookCall, HookReply } from "../adapter.ts";
import { readPayload } from "../payload.ts";
import { type McpEvent, type McpOutcome, mcpPayload } from "./events.ts";

const WATCH_ONLY = "Only what this agent chooses to ask reaches the phone. Its own permission prompts do not.";

function draftOf(
  asked: Extract<McpEvent, { event: "question" | "approval" }>,
  cwd: string,
): ReturnType<Asking["draft"]> {
  if (asked.event === "question") {
    const choices = [...new Set(asked.options)].map((label) => ({ label }));
    const items = [create(QuestionSchema, { text: asked.question, choices, multiSelect: asked.multiple })];
    return { action: action({ case: "question", value: { items } }), options: questionOptions(items) };
  }
  const { action: what, command, details } = asked;
  const options = [ALLOW, DENY];
  if (command) return { action: shellAction(command, cwd, details ? [details] : []), options, reason: what };
  const input = { action: what, details };
  return { action: toolAction("request_approval", input), options, title: "Approve an action", reason: what };
}

function outcomeOf(request: Request | undefined): McpOutcome {
  const answer = request?.status?.answer;
  if (!request || !answer) return { status: "unanswered", text: request?.status?.reason };
  const effect = chosenOption(request)?.effect;
  const said = { request: request.id, text: answer.text };
  if (request.action?.kind.case !== "question")
    return { ...said, status: effect === Effect.ALLOW ? "approved" : "denied" };
  const [reply] = answer.replies;
  return reply
    ? { ...said, status: "answered", choices: reply.choices, text: reply.text }
    : { ...said, status: "dismissed" };
}

/** The bridge's end of `compa mcp`. */
export class McpAdapter implements Adapter {
  readonly #host: AgentHost;

  constructor(host: AgentHost) {
    this.#host = host;
  }

  async hook(call: HookCall): Promise<HookReply | undefined> {
    const { session: id, workspace, label, pid, said } = readPayload(mcpPayload, call.payload);
    if (!said) return undefined;
    const session = this.#host.session(id, workspace);
    session.describe({ agentLabel: label, pid, watchOnly: WATCH_ONLY });
    if (said.event === "notify") session.notice(said.id, said.message, { announce: true });
    else if (said.event === "collected") session.delivered(said.request);
    else if (said.event === "closed") session.gone();
    else {
      const request = await call.ask(session, { draft: () => draftOf(said, workspace), confirmsDelivery: true });
      return { stdout: JSON.stringify(outcomeOf(request)) };
    }
    return undefined;
  }
}
