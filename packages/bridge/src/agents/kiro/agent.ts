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
  adapter: async (host) => (await import("./adapter.ts")).newAdapter(host, kiro),
};
