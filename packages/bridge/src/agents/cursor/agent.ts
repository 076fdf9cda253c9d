import type { Agent } from "../agent.ts";

export const cursor: Agent = {
  name: "cursor",
  label: "Cursor",
  route: "hooks",
  capabilities: {
    approve: false,
    deny: "while away",
    guard: true,
    question: false,
    plan: false,
    timeline: true,
    followUp: "as a turn ends; later if away",
    interrupt: "refuses its next actions",
    hardStop: false,
  },
  driving: {
    program: "cursor-agent",
    args: ["acp"],
    source: "Install Cursor's command line at the computer.",
    login: 'Run "cursor-agent login" at the computer.',
    askingModes: [],
    approvingModes: [],
  },
  adapter: async (host) => (await import("./adapter.ts")).newAdapter(host, cursor),
};
