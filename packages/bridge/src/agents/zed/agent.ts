import { acp } from "../acp/agent.ts";
import type { Agent } from "../agent.ts";

export const zed: Agent = {
  name: "zed",
  label: "Zed",
  route: "the ACP proxy",
  capabilities: acp.capabilities,
};
