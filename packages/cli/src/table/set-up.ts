import { Argument, type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { collect, group, JSON_FLAG } from "./options.ts";

export function defineSetUp(program: Command, context: Context): void {
  const command = group(program, "Set up:");
  command("pair", "show a QR code that pairs a phone")
    .option("--host <host>", "the name or address at which the phone reaches this computer")
    .addOption(
      new Option("--scope <scope>", "what the phone may do").choices(["watch", "answer", "drive"]).default("drive"),
    )
    .option("--workspace <folder>", "for a teammate: only this folder; may be repeated", collect)
    .option("--name <name>", "what to call the device, in lists and in the audit log")
    .option("--direct", "a link on the Wi-Fi, even with a relay or HTTPS set")
    .option("--json", "print {url, expiresAt} and exit")
    .action(async (options) => (await import("../commands/pair.ts")).pair(context, options));
  command("open", "open the app in this computer's browser").action(async () =>
    (await import("../commands/open.ts")).open(context),
  );
  const devices = command("devices", "list, revoke, renew or move paired devices")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/devices.ts")).listDevices(context));
  devices
    .command("revoke <id>")
    .description("unpair a device and the successors that it made, and end their links")
    .option("--keep-successors", "leave those paired")
    .action(async (id, options) => (await import("../commands/devices.ts")).revokeDevice(context, id, options));
  devices
    .command("move <id>")
    .description("let a plain-HTTP pairing move to the relay or to HTTPS")
    .action(async (id) => (await import("../commands/devices.ts")).allowMove(context, id));
  devices
    .command("terminal <id> <on|off>")
    .description("let a device open shells on this computer, or stop it")
    .action(async (id, state) => (await import("../commands/devices.ts")).grantTerminal(context, id, state));
  devices
    .command("renew <id>")
    .description("give a plain-HTTP pairing its full scope for another 12 hours")
    .action(async (id) => (await import("../commands/devices.ts")).renewDevice(context, id));
  const roots = command("roots", "list, add or remove the folders under which devices may work")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/roots.ts")).listRoots(context));
  roots
    .command("add <folder>")
    .description("let devices read, edit and start agents in every folder under it")
    .option(...JSON_FLAG)
    .action(async (folder) => (await import("../commands/roots.ts")).addRoot(context, folder));
  roots
    .command("remove <folder>")
    .description("undo that")
    .option(...JSON_FLAG)
    .action(async (folder) => (await import("../commands/roots.ts")).removeRoot(context, folder));
  const notifying = (): Promise<typeof import("../commands/notify.ts")> => import("../commands/notify.ts");
  const notify = command("notify", "buzz a locked phone: show or set how")
    .option(...JSON_FLAG)
    .action(async () => (await notifying()).list(context));
  const perDevice = (usage: string, description: string, otherwise = "all"): Command =>
    notify.command(usage).description(description).option("--device <id>", `for this device (default: ${otherwise})`);
  perDevice("ntfy [url]", "push through ntfy: a random topic on ntfy.sh, or your server or topic", "the last paired")
    .option(...JSON_FLAG)
    .action(async (url, options) => (await notifying()).ntfy(context, url, options));
  perDevice("test", "send a test push").action(async (options) => (await notifying()).test(context, options));
  perDevice("quiet <hours>", "hold pushes back every day, as in 22:00-07:00; or off").action(async (hours, options) =>
    (await notifying()).quiet(context, hours, options),
  );
  perDevice("off", "stop the pushes").action(async (options) => (await notifying()).off(context, options));
  notify
    .command("server")
    .description("name a push server of your own")
    .addArgument(new Argument("<channel>").choices(["ntfy", "web-push", "expo"]))
    .argument("<url>", 'its address, or "default"')
    .action(async (channel, url) => (await notifying()).server(context, channel, url));
  command("connect [agents...]", "attach to agents (default: ask for each one found)")
    .option("-y, --yes", "say yes to every agent found, and to each setting suggested")
    .action(async (agents, options) => (await import("../commands/connect.ts")).connect(context, agents, options));
  command("disconnect [agents...]", "undo that (default: for every agent)").action(async (agents) =>
    (await import("../commands/connect.ts")).disconnect(context, agents),
  );
  command("demo", "send scripted requests, to try it without an agent").action(async () =>
    (await import("../commands/demo.ts")).demo(context),
  );
  command("doctor", "find why a phone or an agent cannot get through")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/doctor.ts")).doctor(context));
  command("uninstall", "disconnect every agent, stop the bridge and remove its service")
    .option("--delete-data", "also delete pairings, decisions and logs")
    .action(async (options) => (await import("../commands/uninstall.ts")).uninstall(context, options));
}
