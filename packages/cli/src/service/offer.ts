import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "@compa/local/home";
import type { Context } from "../context.ts";
import { confirm } from "../terminal/confirm.ts";
import { errorText } from "../terminal/errors.ts";
import { installService } from "./install.ts";
import { attempt, serviceOf } from "./service.ts";

/** Exists once the person has been asked. */
export function offeredMark(home: Home): string {
  return join(home.bin, "service-offered");
}

/** Offers the service once, on a terminal where it could work. Returns what the person should know. */
export async function offerService(context: Context): Promise<string[]> {
  const { home, interactive } = context;
  const service = interactive && !process.env.COMPA_HEADLESS && serviceOf(home);
  if (!service || existsSync(offeredMark(home))) return [];
  const installed = existsSync(service.file);
  if (!installed && (await attempt(service.probe))) return [];
  writeFileSync(offeredMark(home), "");
  if (installed) return [];
  if (!(await confirm(`Start the bridge whenever you log in, as a ${service.kind}?`))) {
    return ['To start the bridge at login, run "compa service install".'];
  }
  return installService(context).then(
    () => ["The bridge now starts at login."],
    (error: unknown) => [errorText(error)],
  );
}
