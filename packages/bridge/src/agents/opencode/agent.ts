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
  driving: {
    program: "opencode",
    args: ["acp"],
    source: 'Run "npm install -g opencode-ai" at the computer.',
    login: 'Run "opencode auth login" at the computer.',
    askingModes: [],
    approvingModes: [],
    desk: { program: "opencode", resume: "--session", modeArgs: {} },
    environment: async (given, workspace) => (await import("./asking-config.ts")).askingEnvironment(given, workspace),
  },
  adapter: async (host) => (await import("./adapter.ts")).openCodeAdapter(host),
};
