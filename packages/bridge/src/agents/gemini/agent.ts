import type { Agent } from "../agent.ts";

export const gemini: Agent = {
  name: "gemini",
  label: "Gemini CLI",
  route: "hooks",
  capabilities: {
    approve: false,
    deny: "while away",
    guard: true,
    question: false,
    plan: false,
    timeline: true,
    followUp: "as its turn ends, or while away",
    interrupt: "at its next action",
    hardStop: false,
  },
  testedWith: "0.72.0",
  adapter: async (host) => new (await import("./adapter.ts")).GeminiAdapter(host),
};
