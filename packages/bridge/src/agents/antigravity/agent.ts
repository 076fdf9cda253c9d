import type { Agent } from "../agent.ts";

export const antigravity: Agent = {
  name: "antigravity",
  label: "Antigravity",
  route: "hooks",
  capabilities: {
    approve: "commands, while away",
    deny: "commands, while away",
    guard: "commands",
    question: false,
    plan: false,
    timeline: "tool calls only",
    followUp: "as a turn ends; later if away",
    interrupt: "at its next step",
    hardStop: false,
  },
  adapter: async (host) => (await import("./adapter.ts")).newAdapter(host, antigravity),
};
