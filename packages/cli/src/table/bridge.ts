import type { Command } from "commander";
import type { Context } from "../context.ts";
import { group, JSON_FLAG, parsePort } from "./options.ts";

export function defineBridge(program: Command, context: Context, runBridge: (port?: number) => Promise<void>): void {
  const command = group(program, "The bridge:");
  const lifecycle = (): Promise<typeof import("../commands/lifecycle.ts")> => import("../commands/lifecycle.ts");
  command("status", "show whether the bridge runs")
    .option(...JSON_FLAG)
    .action(async () => (await lifecycle()).status(context));
  command("stop", "stop the bridge").action(async () => (await lifecycle()).stop(context));
  command("restart", "restart it; pending requests are kept")
    .option("--force", "do not ask before cutting off an agent that the bridge runs")
    .action(async (options) => (await lifecycle()).restart(context, options));
  command("bridge", "run it in the foreground, and print its port")
    .option("--port <port>", "the port (default: the last one, else the first free from 8765)", parsePort)
    .action((options) => runBridge(options.port));
  const service = command("service", "start it at login and after a crash");
  service
    .command("install")
    .description("add a systemd user unit, a launchd agent or a logon task")
    .action(async () => (await import("../commands/service.ts")).install(context));
  service
    .command("remove")
    .description("undo that")
    .action(async () => (await import("../commands/service.ts")).remove(context));
  command("settings [name] [value]", "show or change the settings")
    .option(...JSON_FLAG)
    .action(async (name, value) => (await import("../commands/settings.ts")).settings(context, name, value));
  command("token", "print the bearer token for scripts").action(async () => (await lifecycle()).token(context));
}
