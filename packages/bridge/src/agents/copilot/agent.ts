import type { Agent } from "../agent.ts";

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
  adapter: async (host) => new (await import("./adapter.ts")).CopilotAdapter(host),
};
