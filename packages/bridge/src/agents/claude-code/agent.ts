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
  driving: {
    program: "claude-agent-acp",
    args: [],
    source: {
      name: "@agentclientprotocol/claude-agent-acp",
      version: "0.117.1",
      entry: "dist/index.js",
      megabytes: 370,
      node: "22",
    },
    login: 'Run "claude" at the computer and log in, or set ANTHROPIC_API_KEY.',
    askingModes: ["default"],
    approvingModes: ["auto", "acceptEdits", "bypassPermissions"],
    desk: {
      program: "claude",
      resume: "--resume",
      modeArgs: {
        default: ["--permission-mode", "default"],
        acceptEdits: ["--permission-mode", "acceptEdits"],
        plan: ["--permission-mode", "plan"],
        auto: ["--permission-mode", "auto"],
      },
    },
  },
  adapter: async (host) => new (await import("./adapter.ts")).ClaudeCodeAdapter(host),
};
