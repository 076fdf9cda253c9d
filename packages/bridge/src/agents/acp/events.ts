// What the proxy and its adapter say to each other. The agent's own messages travel inside, as they came.
import * as z from "zod/mini";
import type { Command } from "../../sessions/handle.ts";

const place = { session: z.string(), workspace: z.string() };
const anything = z.optional(z.unknown());
const subagent = z.optional(z.string());

/** Who ended a race. `agent` also stands for the end of its turn or session. */
const askEnd = z.enum(["phone", "editor", "agent"]);

export const proxyPayload = z.discriminatedUnion("event", [
  z.object({ ...place, event: z.literal("update"), update: anything, subagent, outsideTurn: z.optional(z.boolean()) }),
  z.object({
    ...place,
    event: z.literal("state"),
    label: z.string(),
    pid: z.number(),
    busy: z.boolean(),
    /** The reply that opened the session. */
    opening: anything,
    /** The latest updates of its mode and title. */
    settings: z.array(z.unknown()),
  }),
  /** With no prompt, it is a denial's note, which its request already shows. */
  z.object({ ...place, event: z.literal("prompt"), id: z.string(), prompt: anything }),
  z.object({ ...place, event: z.literal("turn-ended"), stopReason: z.string(), error: anything }),
  z.object({ ...place, event: z.literal("ask"), key: z.string(), method: z.string(), params: anything, subagent }),
  /** Ends with no output once the editor's allow of this permission request may go on to the agent. */
  z.object({ ...place, event: z.literal("clear"), params: anything, subagent }),
  z.object({ ...place, event: z.literal("ask-ended"), key: z.string(), by: askEnd }),
  /** `known` is the adapter that last said hello. */
  z.object({ ...place, event: z.literal("listen"), known: z.string() }),
  /** `unsent` are the ids of follow-ups that the proxy still held. */
  z.object({ ...place, event: z.literal("closed"), pid: z.number(), unsent: z.array(z.string()) }),
]);

type Unplaced<Payload> = Payload extends unknown ? Omit<Payload, keyof typeof place> : never;

export type ProxyPayload = z.infer<typeof proxyPayload>;
export type ProxyEvent = Unplaced<ProxyPayload>;
export type AskEnd = z.infer<typeof askEnd>;

export type ListenOutput = Command | { kind: "hello"; adapter: string };

export type { AskOutput } from "../../acp/card.ts";
