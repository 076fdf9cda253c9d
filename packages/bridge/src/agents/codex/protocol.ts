// What we read of the daemon's messages. `codex app-server generate-ts --experimental` has all of their fields.
import * as z from "zod/mini";

export const optionalText = z.catch(z.string(), "");
const optionalNumber = z.catch(z.optional(z.number()), undefined);

export const statusSchema = z.object({ type: z.string() });

export const itemSchema = z.looseObject({
  type: z.string(),
  id: z.string(),
  text: optionalText,
  status: optionalText,
  startedAtMs: optionalNumber,
  completedAtMs: optionalNumber,
});

export const turnSchema = z.object({
  id: z.string(),
  status: z.string(),
  items: z.catch(z.array(itemSchema), []),
  error: z.catch(z.object({ message: z.string() }), { message: "" }),
  /** In seconds. */
  startedAt: optionalNumber,
  completedAt: optionalNumber,
});

const threadSchema = z.object({
  id: z.string(),
  /** The main thread's id. */
  sessionId: optionalText,
  parentThreadId: optionalText,
  cwd: z.string(),
  name: optionalText,
  agentRole: optionalText,
  agentNickname: optionalText,
  status: statusSchema,
});

export const settingsSchema = z.object({
  model: optionalText,
  approvalPolicy: optionalText,
  approvalsReviewer: z.catch(z.string(), "user"),
  collaborationMode: z.catch(
    z.object({ mode: z.string(), settings: z.object({ reasoning_effort: z.nullable(z.string()) }) }),
    { mode: "default", settings: { reasoning_effort: null } },
  ),
});

export const resumedSchema = z.extend(settingsSchema, {
  thread: threadSchema,
  /** Newest first. */
  initialTurnsPage: z.catch(z.object({ data: z.array(turnSchema) }), { data: [] }),
});

export type Item = z.infer<typeof itemSchema>;
export type Turn = z.infer<typeof turnSchema>;
export type ThreadFacts = z.infer<typeof threadSchema>;
export type Settings = z.infer<typeof settingsSchema>;
export type Resumed = z.infer<typeof resumedSchema>;
