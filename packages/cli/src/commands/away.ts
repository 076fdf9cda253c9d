import type { Context } from "../context.ts";
import { reachBridge } from "../owner.ts";
import { printJson } from "../terminal/text.ts";

export async function away(context: Context, state?: "on" | "off"): Promise<void> {
  const client = await reachBridge(context);
  if (state) await client.inbox.setAway({ away: state === "on" });
  const status = await client.bridge.getStatus({});
  if (context.json) printJson({ away: status.away });
  else console.log(`Away is ${status.away ? "on" : "off"}.`);
}
