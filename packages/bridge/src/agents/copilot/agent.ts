import type { Agent } from "../agent.ts";

const MODES = "https://agentclientprotocol.com/protocol/session-modes";

export const copilot: Agent = {
  name: "copilot",
  label: "Copilot CLI",
  route: "an extension",
  capabilities: {
    approve: true,
    deny: true,
    guard: true,
    question: true,
    plan: true,
    timeline: true,
    followUp: true,
    interrupt: true,
    hardStop: true,
  },
  testedWith: "1.0.102",
  driving: {
    program: "copilot",
    args: ["--acp"],
    source: 'Run "npm install -g @github/copilot" at the computer.',
    login: 'Run "copilot login" at the computer.',
    askingModes: [`${MODES}#agent`],
    approvingModes: [`${MODES}#autopilot`],
    desk: {
      program: "copilot",
      resume: "--resume",
      modeArgs: { [`${MODES}#plan`]: ["--mode", "plan"], [`${MODES}#autopilot`]: ["--mode", "autopilot"] },
    },
    // It would approve everything while the mode still says that it asks.
    environment: () => ({ COPILOT_ALLOW_ALL: undefined }),
  },
  adapter: async (host) => new (await import("./adapter.ts")).CopilotAdapter(host),
};
