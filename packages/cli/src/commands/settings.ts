import type { Context } from "../context.ts";
import { reachBridge } from "../owner.ts";
import { printJson } from "../terminal/text.ts";

export async function settings(context: Context, name?: string, value?: string): Promise<void> {
  const { bridge } = await reachBridge(context);
  if (value !== undefined) await bridge.changeSetting({ name, value });
  const { settings: listed } = await bridge.listSettings({ name });
  if (context.json) return printJson(Object.fromEntries(listed.map((setting) => [setting.name, setting.value])));
  for (const setting of listed) {
    console.log(`${setting.name.padEnd(14)}  ${setting.value.padEnd(5)}  ${setting.description}`);
  }
}
