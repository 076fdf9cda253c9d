import { acp } from "../acp/agent.ts";
import type { Agent } from "../agent.ts";

export const jetbrains: Agent = {
  name: "jetbrains",
  label: "JetBrains IDEs",
  route: "the ACP proxy",
  capabilities: acp.capabilities,
};
