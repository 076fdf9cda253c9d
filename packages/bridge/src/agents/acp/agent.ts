import type { Agent } from "../agent.ts";

export const acp: Agent = {
  name: "acp",
  label: "ACP agent",
  route: "a proxy",
  capabilities: {
    approve: true,
    deny: true,
    guard: "only what it asks about",
    question: "if the editor takes forms",
    plan: true,
    timeline: true,
    followUp: true,
    interrupt: true,
    hardStop: true,
  },
  testedWith: "Gemini CLI 0.72.0, OpenCode 1.19.5, Copilot CLI 1.0.102",
  adapter: async (host) => new (await import("./adapter.ts")).AcpAdapter(host),
};
