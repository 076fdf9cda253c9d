import { refreshLauncher } from "@compa/bridge/launcher";
import { OWN_NODE_ENV } from "@compa/local/processes/own-node";
import type { Context } from "./context.ts";

/** Has the launchers, which agents' settings and the service name, start this Node and this copy of the package. */
export function pointLauncher({ home, installation }: Pick<Context, "home" | "installation">): Promise<void> {
  return refreshLauncher(home, { node: process.execPath, hook: installation.hook, env: OWN_NODE_ENV });
}
