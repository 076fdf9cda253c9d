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
  driving: {
    program: "gemini",
    args: ["--acp"],
    source: 'Run "npm install -g @google/gemini-cli" at the computer.',
    login: 'Run "gemini" at the computer and sign in, or set GEMINI_API_KEY.',
    askingModes: ["default"],
    approvingModes: ["autoEdit", "yolo"],
    modeReport: /^\[MODE_UPDATE\] (\w+)$/,
    desk: {
      program: "gemini",
      resume: "--resume",
      modeArgs: {
        default: ["--approval-mode", "default"],
        autoEdit: ["--approval-mode", "auto_edit"],
        yolo: ["--approval-mode", "yolo"],
        plan: ["--approval-mode", "plan"],
      },
    },
  },
  adapter: async (host) => new (await import("./adapter.ts")).GeminiAdapter(host),
};
