import type { Agent } from "../agent.ts";

export const codra: Agent = {
  name: "codra",
  label: "Codra",
  route: "built in",
  capabilities: {
    approve: true,
    deny: true,
    guard: "but for low-risk reads",
    question: true,
    plan: true,
    timeline: true,
    followUp: true,
    interrupt: true,
    hardStop: true,
  },
  testedWith: "this release",
  driving: {
    program: "compa",
    args: ["agent", "--acp"],
    builtIn: true,
    checkArgs: ["--check"],
    endsAtError: true,
    source: 'Code Compa was moved or removed. Run "compa restart" at the computer.',
    login: 'Run "compa agent" at the computer.',
    askingModes: [],
    approvingModes: [],
    modelVariables: ["CODRA_MODEL", "CODRA_BASE_URL"],
  },
};
