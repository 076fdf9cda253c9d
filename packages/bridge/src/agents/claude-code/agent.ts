import type { Agent } from "../agent.ts";

export const claudeCode: Agent = {
  name: "claude-code",
  label: "Claude Code",
  route: "hooks",
  capabilities: {
    approve: true,
    deny: true,
    guard: true,
    question: true,
    plan: true,
    timeline: true,
    followUp: true,
    interrupt: "at its next action",
    hardStop: false,
  },
  testedWith: "2.1.358",
  adapter: async (host) => new (await import("./adapter.ts")).ClaudeCodeAdapter(host),
};
