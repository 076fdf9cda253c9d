import { existsSync } from "node:fs";
import type { Agent } from "../agent.ts";
import { consentFile } from "./consent.ts";

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  route: "its daemon, or hooks",
  capabilities: {
    approve: true,
    deny: true,
    guard: "once its hooks are trusted",
    question: true,
    plan: true,
    timeline: true,
    followUp: true,
    interrupt: true,
    hardStop: true,
  },
  testedWith: "0.177.4",
  startsWithBridge: (home) => existsSync(consentFile(home)),
  driving: {
    program: "codex-acp",
    args: [],
    source: {
      name: "@agentclientprotocol/codex-acp",
      version: "2.14.1",
      entry: "dist/index.js",
      megabytes: 420,
      // It declares none, but imports zstd from node:zlib.
      node: "22.15",
    },
    login: 'Run "codex login" at the computer.',
    askingModes: ["read-only"],
    approvingModes: ["agent", "workspace-write", "agent-full-access"],
    desk: {
      program: "codex",
      resume: "resume",
      modeArgs: { "read-only": ["--sandbox", "read-only"], "workspace-write": ["--sandbox", "workspace-write"] },
    },
  },
  adapter: async (host) => new (await import("./adapter.ts")).CodexAdapter(host),
};
