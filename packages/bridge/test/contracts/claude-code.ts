import { vi } from "vitest";
import { claudeAgent } from "../claude-agent.ts";

const PATIENT = { agent: "claude-code:patient" };
const decisionIn = (output) => (output ? JSON.parse(output).hookSpecificOutput.decision : undefined);

export default (bridge) => {
  const agent = claudeAgent(bridge);
  async function ask(name, changes) {
    const { output } = await agent.hook(name, changes);
    const verdict = output
      .then(decisionIn)
      .then((given) => ({ effect: given?.behavior ?? "none", note: given?.message }));
    verdict.catch(() => {});
    return { verdict };
  }
  return {
    session: agent.session,
    prompt: agent.prompt,
    tool: agent.tool,
    endTurn: agent.endTurn,
    askShell: (command) => ask("permission-request-bash", { tool_input: { command } }),
    async gateShell(command) {
      const { output } = await agent.hook("pre-tool-use-bash", { tool_input: { command } }, PATIENT);
      const verdict = output.then(async (text) => {
        const { permissionDecision: effect, permissionDecisionReason: note } = JSON.parse(text).hookSpecificOutput;
        return effect === "ask"
          ? (await ask("permission-request-bash", { tool_input: { command } })).verdict
          : { effect, note };
      });
      return { verdict };
    },
    askUnknownTool: () => ask("permission-request-bash", { tool_name: "Teleport", tool_input: { to: "Mars" } }),
    unknownEvent: () => agent.hook("stop", { hook_event_name: "Daydream" }),
    async askQuestion(question, labels) {
      const tool_input = { questions: [{ question, options: labels.map((label) => ({ label })) }] };
      const { output } = await agent.hook("permission-request-ask-user-question", { tool_input });
      return { verdict: output.then((text) => ({ replies: Object.values(decisionIn(text).updatedInput.answers) })) };
    },
    async followUp() {
      await agent.endTurn("Shall I go on?");
      return agent.nextMessage();
    },
    async awaitInterrupt() {
      await vi.waitUntil(async () =>
        (await (await agent.hook("pre-tool-use-bash")).output).includes('"continue":false'),
      );
    },
  };
};
