import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "@compa/local/home";
import type { Agent } from "../agent.ts";

/** `connect` writes it, with the address of Codex's daemon. Without it we never dial. */
export function consentFile(home: Home): string {
  return join(home.dir, "codex-daemon.json");
}

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  route: "its daemon, or hooks",
  capabilities: {
    approve: true,
    deny: true,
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
