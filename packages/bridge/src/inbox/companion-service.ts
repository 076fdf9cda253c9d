import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type AgentEventSchema, CompanionService } from "@compa/proto/companion";
import { AnswerRequestSchema } from "@compa/proto/inbox";
import { type Action, Level, type Request } from "@compa/proto/request";
import type { Api } from "../server/api.ts";
import type { Feed } from "./feed.ts";
import type { Inbox } from "./inbox.ts";
import type { Intake } from "./intake.ts";

/** The event type of an action, and its content as text. */
function flatten(kind: Action["kind"] | undefined): { type: string; command?: string; content?: string } {
  switch (kind?.case) {
    case "shell":
      return { type: "COMMAND_EXECUTION_REQUEST", command: kind.value.command, content: kind.value.notes.join("\n") };
    case "edit": {
      const { path, otherPaths, notes, hunks } = kind.value;
      return {
        type: "FILE_EDIT_REQUEST",
        content: [path, ...otherPaths, ...notes, ...hunks.flatMap(({ lines }) => lines)].join("\n"),
      };
    }
    case "read":
      return { type: "FILE_READ_REQUEST", content: kind.value.path };
    case "fetch":
      return { type: "FETCH_REQUEST", content: kind.value.url };
    case "question":
      return { type: "QUESTION", content: kind.value.items.map(({ text }) => text).join("\n") };
    case "plan":
      return { type: "PLAN_APPROVAL_REQUEST", content: kind.value.markdown };
    default:
      return { type: "TOOL_USE_REQUEST", content: kind?.value?.input };
  }
}

function toAgentEvent(request: Request): MessageInitShape<typeof AgentEventSchema> {
  const { type, command, content } = flatten(request.action?.kind);
  return {
    eventId: request.id,
    type,
    metadata: { ide: request.agent, agentName: request.agentLabel, timestamp: BigInt(request.createdAt) },
    payload: {
      title: request.title,
      description: [request.reason, content].filter(Boolean).join("\n\n"),
      command,
      directory: request.workspace,
      riskLevel: request.risk && Level[request.risk.level]?.toLowerCase(),
      options: request.options.map(({ id, label, detail }) => ({ id, label: detail ? `${label}: ${detail}` : label })),
      allowsTextInput: true,
    },
  };
}

export function serveCompanion(api: Api, inbox: Inbox, intake: Intake, feed: Feed): void {
  api.add(CompanionService, {
    async *streamAgentEvents(_input, { caller, signal }) {
      for await (const { event } of feed.watch("", caller, signal)) {
        // One that a rule answered as it opened asks for nothing.
        const asks = event?.case === "opened" && !event.value.status?.answer;
        if (asks) yield toAgentEvent(inbox.get(event.value.id ?? ""));
      }
    },
    async respondToIntervention({ eventId, selectedOptionId, feedbackText }, { caller }) {
      // This contract has no digest. A request never changes, so its id names what the script saw.
      const { digest } = inbox.get(eventId);
      const given = { requestId: eventId, digest, optionId: selectedOptionId, text: feedbackText };
      return { success: (await intake.answer(create(AnswerRequestSchema, given), caller)).accepted };
    },
  });
}
