import type { Context } from "../context.ts";
import { reachBridge } from "../owner.ts";
import { printJson } from "../terminal/text.ts";

export const PAUSED = 'Pause is on: agents wait at their next action. Resume with "compa pause off".';

export async function pause(context: Context, state?: "on" | "off"): Promise<void> {
  const client = await reachBridge(context);
  if (state) await client.inbox.setPaused({ paused: state === "on" });
  const { paused } = await client.bridge.getStatus({});
  if (context.json) printJson({ paused });
  else console.log(paused ? PAUSED : "Pause is off.");
}
