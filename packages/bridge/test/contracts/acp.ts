import { randomUUID } from "node:crypto";
import { acpPayload, acpRig } from "../acp-rig.ts";

const EFFECTS = { "allow-once": "allow", reject: "deny" };

export default (bridge) => {
  const rig = acpRig(bridge);
  const ready = rig.ready.then(rig.listening);
  let turn = null;

  async function endTurn(reply) {
    await turn?.end(reply);
    turn = null;
  }

  async function ask(toolCall) {
    await ready;
    const { options } = acpPayload("request-permission-claude");
    const asked = rig.ask({ toolCall: { toolCallId: randomUUID(), ...toolCall }, options });
    const verdict = asked.reply().then(async ({ result }) => {
      const effect = EFFECTS[result.outcome.optionId] ?? "none";
      if (effect !== "deny") return { effect };
      // A denial's note is the next prompt.
      await endTurn();
      await rig.settle();
      const last = rig.agent.heard.at(-1);
      return { effect, note: last.method === "session/prompt" ? last.params.prompt[0].text : undefined };
    });
    verdict.catch(() => {});
    return { verdict };
  }

  return {
    session: rig.session,
    async prompt(text) {
      await ready;
      await endTurn();
      turn = await rig.prompt(text);
    },
    async tool(command) {
      await ready;
      const toolCallId = randomUUID();
      rig.update({ sessionUpdate: "tool_call", toolCallId, title: "Run it", kind: "execute", rawInput: { command } });
      rig.update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
      await rig.settle();
    },
    async endTurn(words) {
      rig.say(words);
      await endTurn();
    },
    askShell: (command) => ask({ kind: "execute", title: command, rawInput: { command } }),
    askUnknownTool: () => ask({ kind: "teleport", title: "Teleport", rawInput: { to: "Mars" } }),
    async unknownEvent() {
      await ready;
      rig.update({ sessionUpdate: "weather_update", sky: "clear" });
      await rig.settle();
    },
    async askQuestion(message, labels) {
      await ready;
      const requestedSchema = { type: "object", properties: { q0: { type: "string", enum: labels } } };
      const asked = rig.ask({ mode: "form", message, requestedSchema }, "elicitation/create");
      return { verdict: asked.reply().then(({ result }) => ({ replies: Object.values(result.content) })) };
    },
    async followUp() {
      await ready;
      await endTurn();
      turn = await rig.prompted();
      return turn.text;
    },
    async awaitInterrupt() {
      await rig.agent.next("session/cancel");
      await endTurn({ result: { stopReason: "cancelled" } });
    },
  };
};
