import { expect } from "vitest";
import { firstLine } from "../opencode-player.ts";

const EFFECTS = { once: "allow", reject: "deny" };

export default async function opencode(bridge) {
  const { sessionID, hooks, posted, emit, part, prompt, tool } = await firstLine(bridge.home);
  async function ask(changes) {
    await emit("askShell", changes);
    return { verdict: posted.next().then(({ body }) => ({ effect: EFFECTS[body.reply], note: body.message })) };
  }
  return {
    session: sessionID,
    prompt,
    tool,
    async endTurn(text) {
      await part("text", { text });
      await emit("idle");
    },
    askShell: (command) => ask({ metadata: { command }, patterns: [command] }),
    async gateShell(command) {
      const passing = hooks["tool.execute.before"]({ sessionID, callID: command, tool: "bash" }, { args: { command } });
      return {
        verdict: passing.then(
          () => ({ effect: "none" }),
          ({ message }) => ({ effect: "deny", note: message }),
        ),
      };
    },
    askUnknownTool: () => ask({ permission: "teleport", metadata: { to: "Mars" } }),
    unknownEvent: () => emit("message.lunch.taken"),
    async askQuestion(question, labels) {
      await emit("question", { questions: [{ question, options: labels.map((label) => ({ label })) }] });
      return { verdict: posted.next().then(({ body }) => ({ replies: body.answers.flat() })) };
    },
    async followUp() {
      await emit("idle");
      return (await posted.next()).body.parts[0].text;
    },
    awaitInterrupt: async () => expect((await posted.next()).url).toBe(`/session/${sessionID}/abort`),
  };
}
