import * as z from "zod/mini";
import { editorAdapter } from "../editor-hooks/adapter.ts";
import { type Happening, jsonReply, text } from "../editor-hooks/dialect.ts";
import { toolShapes } from "../editor-hooks/tools.ts";
import { readPayload } from "../payload.ts";

const Payload = z.object({
  conversationId: text,
  workspacePaths: z.nullish(z.array(z.string())),
  stepIdx: z.nullish(z.number()),
  toolCall: z.nullish(z.object({ name: z.string(), args: z.optional(z.unknown()) })),
  terminationReason: text,
  error: text,
});

const TOOLS = toolShapes(
  {
    run_command: { kind: "shell", command: "CommandLine", cwd: "Cwd", harmless: ["WaitMsBeforeAsync"] },
    view_file: { kind: "read", path: "AbsolutePath" },
  },
  ["list_dir", "find_by_name", "grep_search", "ask_question"],
);

/** The payload does not name its event. */
function happening(event: string, payload: z.infer<typeof Payload>): Happening | undefined {
  const { stepIdx, toolCall, terminationReason: why, error } = payload;
  const id = typeof stepIdx === "number" ? `step:${stepIdx}` : undefined;
  const use = { id, name: toolCall?.name ?? "a tool", input: toolCall?.args };
  switch (event) {
    case "PreInvocation":
      return { kind: "step-start" };
    case "PostInvocation":
      return { kind: "step-end" };
    case "PreToolUse":
      return { kind: "gate", use };
    case "PostToolUse":
      return { kind: "tool-end", use, output: error ?? "", failed: Boolean(error) };
    case "Stop":
      if (error || /error/i.test(why ?? "")) return { kind: "turn-end", outcome: "failed", words: error || undefined };
      return { kind: "turn-end", outcome: /cancel/i.test(why ?? "") ? "interrupted" : "done" };
    default:
      return undefined;
  }
}

export const newAdapter = editorAdapter({
  tools: TOOLS,
  read(call) {
    const payload = readPayload(Payload, call.payload);
    if (!payload.conversationId) return undefined;
    const workspace = payload.workspacePaths?.[0] ?? "";
    return { session: payload.conversationId, workspace, happening: happening(call.event, payload) };
  },
  // Never "allow": it approves in some releases and abstains in others.
  allow: jsonReply({ decision: "auto_approve" }),
  // A plain "ask" gives way to "Always Allow".
  ask: (reason) => jsonReply({ decision: "force_ask", reason }),
  deny: (reason) => jsonReply({ decision: "deny", reason }),
  stopAfterStep: jsonReply({ terminationBehavior: "terminate" }),
  followUp: (reason) => jsonReply({ decision: "continue", reason }),
});
