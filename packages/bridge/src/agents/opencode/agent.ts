import type { Agent } from "../agent.ts";

export const opencode: Agent = {
  name: "opencode",
  label: "OpenCode",
  route: "a plugin",
  capabilities: {
    approve: true,
    deny: true,
    guard: true,
    question: true,
    plan: "in 1.x's experimental plan mode",
    timeline: true,
    followUp: true,
    interrupt: true,
    hardStop: true,
  },
  testedWith: "1.19.5 and 2.2.5",
  adapter: async (host) => (await import("./adapter.ts")).openCodeAdapter(host),
};
