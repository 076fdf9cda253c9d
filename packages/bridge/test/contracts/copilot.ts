import { expect } from "vitest";
import { copilotPlayer } from "../copilot-player.ts";

const EFFECTS = { "approve-once": "allow", reject: "deny" };

export default async function copilot(bridge) {
  const { sessionId, told, emit, ask, hooks } = await copilotPlayer(bridge.home);
  function asking(request) {
    ask(request);
    return { verdict: told.next().then(({ result }) => ({ effect: EFFECTS[result.kind], note: result.feedback })) };
  }
  return {
    session: sessionId,
    async prompt(content) {
      emit("prompt", { content });
      emit("turnStart");
    },
    async tool(command) {
      emit("toolStart", { arguments: { command } });
      emit("toolEnd");
    },
    async endTurn(content) {
      emit("reply", { content });
      emit("idle");
    },
    askShell: async (fullCommandText) => asking({ fullCommandText }),
    async gateShell(command) {
      const given = hooks.onPreToolUse({ toolName: "bash", toolArgs: { command } });
      return {
        verdict: given.then((reply) => ({ effect: reply?.permissionDecision, note: reply?.permissionDecisionReason })),
      };
    },
    askUnknownTool: async () => asking({ kind: "teleport", to: "Mars" }),
    unknownEvent: async () => emit("session.lunch_taken"),
    async askQuestion(message, labels) {
      emit("form", { message, requestedSchema: { properties: { db: { type: "string", enum: labels } } } });
      return { verdict: told.next().then(({ result }) => ({ replies: Object.values(result.content) })) };
    },
    async followUp() {
      emit("idle");
      return (await told.next()).prompt;
    },
    awaitInterrupt: async () => expect(await told.next()).toBe("abort"),
  };
}
