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
  adapter: async (host) => new (await import("./adapter.ts")).CodexAdapter(host),
};
