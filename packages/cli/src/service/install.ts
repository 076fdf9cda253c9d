import { messageOf } from "@compa/local/errors";
import { PLATFORM } from "@compa/local/platform";
import { agreeToRestart, awaitServiceBridge, findBridge, startBridge, stopBridge } from "../bridge-control.ts";
import type { Context } from "../context.ts";
import type { Service } from "./definition.ts";
import { attempt, installedService, registerService, serviceOf, startService, unregisterService } from "./service.ts";

const OTHERWISE = 'To start the bridge some other way, have your session run "compa bridge".';

/** The service's bridge takes over from one that runs. If that fails, no service is left, and a bridge runs as before. */
export async function installService(context: Context): Promise<Service> {
  const service = serviceOf(context.home);
  if (!service) throw new Error(`We know no service manager on ${PLATFORM.name}. ${OTHERWISE}`);
  const unreachable = await attempt(service.probe);
  if (unreachable) throw new Error(`The service manager cannot be reached (${unreachable}). ${OTHERWISE}`);
  // A path that cannot be expressed is refused while the bridge still runs.
  service.contents();
  await agreeToRestart(context);
  const stopped = await stopBridge(context);
  try {
    await registerService(context, service);
    await startService(context, service);
    if (!(await awaitServiceBridge(context))) throw new Error("its bridge did not start");
    return service;
  } catch (error) {
    await unregisterService(service);
    if (stopped && !(await findBridge(context))) await startBridge(context);
    throw new Error(`The service was not installed (${messageOf(error)}). ${OTHERWISE}`);
  }
}

/** Stops the bridge, which is likely the service's. Resolves with whether one ran, or with undefined if there is no service. */
export async function removeService(context: Context): Promise<{ ran: boolean } | undefined> {
  const service = installedService(context.home);
  if (!service) return undefined;
  const stopped = await stopBridge(context);
  const failure = await unregisterService(service);
  console.log(`Removed the ${service.kind}.`);
  if (failure) console.error(`Its files are gone, but its manager may list it until you log in again (${failure}).`);
  return { ran: stopped !== undefined };
}
