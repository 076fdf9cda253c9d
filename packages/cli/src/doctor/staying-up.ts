import type { OwnerClient } from "@compa/client/node";
import type { Home } from "@compa/local/home";
import { attempt, installedService } from "../service/service.ts";
import { type Finding, ok, warning } from "./finding.ts";

export async function checkService(home: Home): Promise<Finding> {
  const service = installedService(home);
  if (!service)
    return ok("service", 'None, so the bridge does not start at login. Add one with "compa service install".');
  const failure = await attempt(service.query);
  return failure
    ? warning("service", `The ${service.kind} is not in force (${failure}). Run "compa service install".`)
    : ok("service", `The ${service.kind} in ${service.file} starts the bridge at login.`);
}

export async function checkDesktop({ bridge }: OwnerClient): Promise<Finding[]> {
  const { cannotKeepAwake, cannotReadIdle } = await bridge.checkDesktop({});
  const sleeps = `The computer may sleep while an agent works (${cannotKeepAwake}). Change its power settings, or run "compa settings keep-awake off" to hide this.`;
  const manual =
    'Away cannot turn on by itself: this desktop does not report idle time. On X11, install xprintidle. Otherwise use the switch, and "compa settings auto-away off" hides this.';
  return [
    ...(cannotKeepAwake ? [warning("keep-awake", sleeps)] : []),
    ...(cannotReadIdle ? [warning("auto-away", manual)] : []),
  ];
}
