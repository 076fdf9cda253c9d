import type { Agent } from "../agent.ts";

export const vscode: Agent = {
  name: "vscode",
  label: "VS Code",
  route: "hooks",
  capabilities: {
    approve: "while away",
    deny: "while away",
    guard: true,
    question: false,
    plan: false,
    timeline: "without replies",
    followUp: "as a turn ends; later if away",
    interrupt: "at its next action",
    hardStop: false,
  },
  adapter: async (host) => (await import("./adapter.ts")).newAdapter(host, vscode),
};
