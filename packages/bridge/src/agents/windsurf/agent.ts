import type { Agent } from "../agent.ts";

export const windsurf: Agent = {
  name: "windsurf",
  label: "Windsurf",
  route: "hooks",
  capabilities: {
    approve: false,
    deny: "while away",
    guard: true,
    question: false,
    plan: false,
    timeline: "without output",
    followUp: false,
    interrupt: "refuses its next actions",
    hardStop: false,
  },
  adapter: async (host) => (await import("./adapter.ts")).newAdapter(host, windsurf),
};
