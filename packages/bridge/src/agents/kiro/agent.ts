import type { Agent } from "../agent.ts";

export const kiro: Agent = {
  name: "kiro",
  label: "Kiro",
  route: "hooks",
  capabilities: {
    approve: false,
    deny: "while away",
    guard: true,
    question: false,
    plan: false,
    timeline: true,
    followUp: false,
    interrupt: "refuses its next actions",
    hardStop: false,
  },
  driving: {
    program: "kiro-cli",
    args: ["acp"],
    source: "Install Kiro's command line at the computer.",
    login: 'Run "kiro-cli login" at the computer.',
    askingModes: [],
    approvingModes: [],
  },
  adapter: async (host) => (await import("./adapter.ts")).newAdapter(host, kiro),
};
