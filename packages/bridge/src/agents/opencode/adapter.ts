import type { Adapter, AgentHost } from "../adapter.ts";
import { PluginAdapter } from "../plugins/adapter.ts";
import { permissionCard } from "./permission-card.ts";
import { formCard, questionCard } from "./question-card.ts";
import { READERS } from "./timeline.ts";
import { proposedAction } from "./tools.ts";

export function openCodeAdapter(host: AgentHost): Adapter {
  return new PluginAdapter(host, {
    readers: READERS,
    proposed: proposedAction,
    card: (event, workspace) =>
      event.type === "permission.asked"
        ? permissionCard(event, workspace)
        : (questionCard(event, workspace) ?? formCard(event)),
  });
}
