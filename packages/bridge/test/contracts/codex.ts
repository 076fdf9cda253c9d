import { codexDaemon, THREAD } from "../codex-daemon.ts";

export default async function codex(bridge) {
  const daemon = codexDaemon(bridge);
  await daemon.attach();
  const verdict = ({ result }) => ({
    verdict: result.then(({ decision, action }) => ({
      effect: (decision ?? action) === "accept" ? "allow" : "deny",
      note: daemon.calls("turn/steer")[0]?.input[0].text ?? "",
    })),
  });
  return {
    session: THREAD,
    prompt: async (text) => daemon.startTurn(text),
    async tool(words) {
      const command = `/bin/bash -lc '${words}'`;
      daemon.item("completed-command-execution", {
        command,
        id: daemon.item("started-command-execution", { command }),
      });
    },
    endTurn: async (words) => daemon.endTurn(words),
    async askShell(command) {
      await daemon.hook("permission-request-bash", { tool_input: { command } });
      return verdict(
        daemon.request("item-command-execution-request-approval", { command: `/bin/bash -lc '${command}'` }),
      );
    },
    async gateShell(command) {
      const { output } = await daemon.hook("pre-tool-use-bash", { tool_input: { command } });
      const given = output.then((text) => JSON.parse(text).hookSpecificOutput);
      return {
        verdict: given.then((reply) => ({ effect: reply.permissionDecision, note: reply.permissionDecisionReason })),
      };
    },
    askUnknownTool: async () => verdict(daemon.request("mcp-server-elicitation-request")),
    unknownEvent: async () => daemon.notify("thread/weather/changed", { item: "rain" }),
    async askQuestion(question, labels) {
      const questions = [{ id: "q", question, options: labels.map((label) => ({ label })) }];
      const { result } = daemon.request("item-tool-request-user-input", { questions });
      return { verdict: result.then(({ answers }) => ({ replies: answers.q.answers })) };
    },
    async followUp() {
      daemon.endTurn("Shall I go on?");
      return (await daemon.called("turn/start")).input[0].text;
    },
    awaitInterrupt: () => daemon.called("turn/interrupt"),
  };
}
