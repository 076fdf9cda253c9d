// What a plugin inside an agent and its adapter say to each other. Plugins import only the types.
import * as z from "zod/mini";

const event = z.looseObject({ type: z.string() });

const about = {
  session: z.string(),
  workspace: z.string(),
  /** The process that the plugin lives in. */
  pid: z.number(),
  at: z.number(),
};

const subagent = z.optional(z.string());

export const pluginMessage = z.discriminatedUnion("kind", [
  z.object({ ...about, kind: z.literal("event"), event, subagent }),
  /** Without an event, it was too large to send. */
  z.object({ ...about, kind: z.literal("ask"), key: z.string(), event: z.optional(event), subagent }),
  /** A tool waits for the reply, which is why it must not run, or empty. */
  z.object({ ...about, kind: z.literal("gate"), name: z.string(), input: z.optional(z.unknown()), subagent }),
  /** The agent no longer waits for an ask. */
  z.object({ ...about, kind: z.literal("settled"), key: z.string(), reason: z.string() }),
  z.object({ ...about, kind: z.literal("delivered"), request: z.string(), failure: z.optional(z.string()) }),
  z.object({ ...about, kind: z.literal("follow-up-failed"), id: z.string(), failure: z.string() }),
  z.object({ ...about, kind: z.enum(["listen", "idle", "gone"]) }),
]);

export type PluginMessage = z.infer<typeof pluginMessage>;

/** An agent's own event, with whatever its plugin added. */
export type PluginEvent = z.infer<typeof event>;

/** The reply to `ask`. It has no answer if the request ended without one. */
export interface Verdict<Answer> {
  request: string;
  answer?: Answer;
}

/** The reply to `listen`. `check` asks whether the agent is idle, since a turn may have ended while no bridge ran. */
export type Order = { kind: "follow-up"; id: string; text: string } | { kind: "interrupt" } | { kind: "check" };
