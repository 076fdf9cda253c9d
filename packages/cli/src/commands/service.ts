import { agreeToRestart, startBridge } from "../bridge-control.ts";
import type { Context } from "../context.ts";
import { installService, removeService } from "../service/install.ts";
import { installedService } from "../service/service.ts";

export async function install(context: Context): Promise<void> {
  const { kind, file } = await installService(context);
  console.log(`Installed a ${kind} in ${file}.\nThe bridge is running, and starts at login and after a crash.`);
}

export async function remove(context: Context): Promise<void> {
  if (installedService(context.home)) await agreeToRestart(context);
  const removed = await removeService(context);
  if (!removed) console.log("No service is installed.");
  if (!removed?.ran) return;
  await startBridge(context);
  console.log('The bridge runs on until you log out, or until "compa stop".');
}
