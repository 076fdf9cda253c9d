// dist/copilot-extension.cjs, which the file that `connect` writes loads. Copilot runs it in a process of its own for
// each session, whose stdout carries Copilot's calls.
import { findHome } from "@compa/local/home";
import { PluginLink } from "@compa/local/socket/plugin-link";
import { ANSWERED_AT_DESK, PluginSession, TURN_OVER } from "../plugins/session.ts";

/** The `result` or `response` of the call that answers a dialog of its kind. */
export type Answer = Record<string, unknown>;

/** The fields that the extension itself reads, of all events together. */
interface Event {
  type: string;
  agentId?: string;
  data: {
    requestId?: string;
    resolvedByHook?: boolean;
    permissionRequest?: object;
    result?: { kind?: string };
    toolCallId?: string;
    toolName?: string;
    arguments?: unknown;
    agentName?: string;
  };
}

type Respond = (call: { requestId: string; result?: Answer; response?: Answer }) => Promise<{ success: boolean }>;

interface Session {
  sessionId: string;
  on(hear: (event: Event) => void): unknown;
  send(message: { prompt: string }): Promise<unknown>;
  abort(): Promise<unknown>;
  rpc: {
    permissions: {
      handlePendingPermissionRequest: Respond;
      pendingRequests(): Promise<{ items: { requestId: string; request: object }[] }>;
    };
    ui: { handlePendingElicitation: Respond; handlePendingUserInput: Respond; handlePendingExitPlanMode: Respond };
    plan: { readSqlTodos(): Promise<{ rows: unknown[] }> };
  };
}

interface ToolUse {
  toolName: string;
  toolArgs: unknown;
  agentId?: string;
  agentType?: string;
}

type JoinSession = (config: {
  onPermissionRequest(): { kind: string };
  hooks: { onPreToolUse(use: ToolUse): Promise<object | undefined> };
  streaming: boolean;
}) => Promise<Session>;

const FORWARDED =
  /^(?:user\.message|assistant\.(?:message|message_delta|turn_start)|tool\.execution_(?:start|partial_result|complete)|session\.(?:idle|error|title_changed|mode_changed))$/;

/** Repeats, telemetry, and whole files that a diff makes needless. */
const BULKY = new Set([
  "promptRequest",
  "fileEdits",
  "newFileContents",
  "toolTelemetry",
  "toolRequests",
  "transformedContent",
  "attachments",
]);

function slim(data: object): object {
  return Object.fromEntries(Object.entries(data).filter(([name]) => !BULKY.has(name)));
}

function forward(session: Session, link: PluginLink, endTurn: () => void): PluginSession {
  const { permissions, ui, plan } = session.rpc;
  const responders: Partial<Record<string, (requestId: string, answer: Answer) => ReturnType<Respond>>> = {
    permission: (requestId, result) => permissions.handlePendingPermissionRequest({ requestId, result }),
    elicitation: (requestId, result) => ui.handlePendingElicitation({ requestId, result }),
    user_input: (requestId, response) => ui.handlePendingUserInput({ requestId, response }),
    exit_plan_mode: (requestId, response) => ui.handlePendingExitPlanMode({ requestId, response }),
  };
  const reporter = new PluginSession(link, session.sessionId, process.cwd(), {
    followUp: (prompt) => session.send({ prompt }),
    interrupt: () => session.abort(),
  });
  const subagents = new Map<string, string | undefined>();
  const calls = new Map<string | undefined, { name?: string; input: unknown }>();
  const dialogs = new Set<string>();

  function hear({ type, data, agentId }: Event): void {
    const subagent = agentId && (subagents.get(agentId) ?? "subagent");
    const [topic = "", stage] = type.split(".");
    const { requestId: key, permissionRequest } = data;
    const respond = responders[topic];
    if (key && respond && stage === "requested" && !data.resolvedByHook) {
      const event = { type, data: { ...slim(data), permissionRequest: permissionRequest && slim(permissionRequest) } };
      dialogs.add(key);
      reporter.ask<Answer>({ key, event, subagent, deliver: async (answer) => (await respond(key, answer)).success });
    }
    if (key && stage === "completed" && dialogs.delete(key)) {
      reporter.settled(key, data.result?.kind === "cancelled" ? "Cancelled at the computer." : ANSWERED_AT_DESK);
    }
    if (type === "subagent.started" && agentId) subagents.set(agentId, data.agentName);
    if (type === "tool.execution_start") calls.set(data.toolCallId, { name: data.toolName, input: data.arguments });
    if (type === "assistant.turn_start" && !agentId) reporter.working = true;
    if (type === "session.idle" && !agentId) {
      reporter.working = false;
      endTurn();
      for (const open of dialogs) if (dialogs.delete(open)) reporter.settled(open, TURN_OVER);
    }
    if (type === "session.todos_changed") {
      plan.readSqlTodos().then(
        (todos) => reporter.report({ type, data: todos }, subagent),
        () => {},
      );
    }
    if (FORWARDED.test(type)) reporter.report({ type, data: slim(data), call: calls.get(data.toolCallId) }, subagent);
    if (type === "tool.execution_complete") calls.delete(data.toolCallId);
  }

  // The SDK drops what a listener throws.
  session.on(hear);
  const catchUp = async (): Promise<void> => {
    for (const { requestId, request } of (await permissions.pendingRequests()).items) {
      hear({ type: "permission.requested", data: { requestId, permissionRequest: request } });
    }
  };
  // A dialog may have opened before we joined.
  catchUp().catch(() => {});
  return reporter;
}

/** Resolves with nothing if the person does not let us handle permissions. Then the hooks watch the session. */
export async function attach(homeFolder: string, joinSession: JoinSession): Promise<PluginSession | undefined> {
  let turn = new AbortController();
  async function onPreToolUse({ toolName, toolArgs, agentId, agentType }: ToolUse): Promise<object | undefined> {
    const refusal = await (await attaching)?.gate(
      toolName,
      toolArgs,
      agentId && (agentType ?? "subagent"),
      turn.signal,
    );
    // Never "allow", which overrides the person's own deny rules.
    return refusal ? { permissionDecision: "deny", permissionDecisionReason: refusal } : undefined;
  }
  function endTurn(): void {
    turn.abort();
    turn = new AbortController();
  }
  const attaching: Promise<PluginSession | undefined> = joinSession({
    // "no-result" subscribes to requests and leaves Copilot's own dialog in place.
    onPermissionRequest: () => ({ kind: "no-result" }),
    hooks: { onPreToolUse },
    // Without it, replies come whole.
    streaming: true,
  }).then(
    (session) => forward(session, new PluginLink(findHome(homeFolder), "copilot"), endTurn),
    () => undefined,
  );
  return attaching;
}
