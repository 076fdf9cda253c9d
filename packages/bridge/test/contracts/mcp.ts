const session = "mcp-session";
const EFFECTS = { approved: "allow", denied: "deny" };

export default (bridge) => {
  const hook = (said) =>
    bridge.hook({ session, workspace: "/home/dev/shop", pid: process.pid, said }, { agent: "mcp" });

  async function ask(said, read) {
    const { output } = await hook(said);
    const verdict = output.then(async (text) => {
      const outcome = JSON.parse(text);
      if (outcome.request) await hook({ event: "collected", request: outcome.request });
      return read(outcome);
    });
    verdict.catch(() => {});
    return { verdict };
  }

  const approval = (fields) =>
    ask({ event: "approval", ...fields }, ({ status, text }) => ({
      effect: EFFECTS[status] ?? "none",
      note: text || undefined,
    }));

  return {
    session,
    askShell: (command) => approval({ action: "Run it", command }),
    askUnknownTool: () => approval({ action: "Teleport to Mars" }),
    unknownEvent: async () => void (await hook({ event: "weather" })),
    askQuestion: (question, options) =>
      ask({ event: "question", question, options }, ({ choices, text }) => ({ replies: [choices[0] ?? text] })),
  };
};
