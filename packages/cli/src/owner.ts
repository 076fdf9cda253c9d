import { type OwnerClient, ownerClient } from "@compa/client/node";
import { checkBridge, startBridge } from "./bridge-control.ts";
import type { Context } from "./context.ts";

/** For commands that need a bridge and do not start one: with none, their first call says so. */
export async function reachBridge(context: Context): Promise<OwnerClient> {
  await checkBridge(context);
  return ownerClient(context.home);
}

export async function ensureBridge(context: Context): Promise<OwnerClient> {
  if (!(await checkBridge(context))) await startBridge(context);
  return ownerClient(context.home);
}
