// The command table. Each command's code is a chunk of its own, parsed only when it runs.
import { findHome } from "@compa/local/home";
import { DEFAULT_LIMITS } from "@compa/relay/limits";
import { Argument, Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { type Context, EXIT } from "./context.ts";
import type { Installation } from "./installation.ts";
import { defineRules } from "./rules-commands.ts";
import { defineSessionCommands } from "./session-commands.ts";

const JSON_FLAG = ["--json", "print JSON"] as const;
const RELAY_PORT = 8780;
const MAX_TIMEOUT_SECONDS = 86_400;

const EXAMPLES = `
Examples:
  compa                                  start, pair a phone and watch the inbox
  compa demo                             try it without an agent
  compa ask --command "make deploy" && make deploy

State is kept in COMPA_HOME (default ~/.compa). Errors exit with 2.`;

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number up to 65535.");
  return Number(text);
}

function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}.`);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function defineCommands(program: Command, context: Context, runBridge: (port?: number) => Promise<void>): void {
  const command = (usage: string, description: string): Command => program.command(usage).description(description);

  program.commandsGroup("Set up:");
  command("pair", "show a QR code that pairs a phone")
    .option("--host <host>", "the name or address at which the phone reaches this computer")
    .addOption(
      new Option("--scope <scope>", "what the phone may do").choices(["watch", "answer", "drive"]).default("drive"),
    )
    .option("--workspace <folder>", "for a teammate: only this folder; may be repeated", collect)
    .option("--name <name>", "what to call the device, in lists and in the audit log")
    .option("--direct", "a link on the Wi-Fi, even with a relay or HTTPS set")
    .option("--json", "print {url, expiresAt} and exit")
    .action(async (options) => (await import("./commands/pair.ts")).pair(context, options));
  command("open", "open the app in this computer's browser").action(async () =>
    (await import("./commands/open.ts")).open(context),
  );
  const devices = command("devices", "list, revoke, renew or move paired devices")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/devices.ts")).listDevices(context));
  devices
    .command("revoke <id>")
    .description("unpair a device and the successors that it made, and end their links")
    .option("--keep-successors", "leave those paired")
    .action(async (id, options) => (await import("./commands/devices.ts")).revokeDevice(context, id, options));
  devices
    .command("move <id>")
    .description("let a plain-HTTP pairing move to the relay or to HTTPS")
    .action(async (id) => (await import("./commands/devices.ts")).allowMove(context, id));
  devices
    .command("terminal <id> <on|off>")
    .description("let a device open shells on this computer, or stop it")
    .action(async (id, state) => (await import("./commands/devices.ts")).grantTerminal(context, id, state));
  devices
    .command("renew <id>")
    .description("give a plain-HTTP pairing its full scope for another 12 hours")
    .action(async (id) => (await import("./commands/devices.ts")).renewDevice(context, id));
  const roots = command("roots", "list, add or remove the folders under which devices may work")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/roots.ts")).listRoots(context));
  roots
    .command("add <folder>")
    .description("let devices read, edit and start agents in every folder under it")
    .option(...JSON_FLAG)
    .action(async (folder) => (await import("./commands/roots.ts")).addRoot(context, folder));
  roots
    .command("remove <folder>")
    .description("undo that")
    .option(...JSON_FLAG)
    .action(async (folder) => (await import("./commands/roots.ts")).removeRoot(context, folder));
  const notifying = (): Promise<typeof import("./commands/notify.ts")> => import("./commands/notify.ts");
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
    .action(async (agents, options) => (await import("./commands/connect.ts")).connect(context, agents, options));
  command("disconnect [agents...]", "undo that (default: for every agent)").action(async (agents) =>
    (await import("./commands/connect.ts")).disconnect(context, agents),
  );
  command("demo", "send scripted requests, to try it without an agent").action(async () =>
    (await import("./commands/demo.ts")).demo(context),
  );
  command("doctor", "find why a phone or an agent cannot get through")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/doctor.ts")).doctor(context));
  command("uninstall", "disconnect every agent, stop the bridge and remove its service")
    .option("--delete-data", "also delete pairings, decisions and logs")
    .action(async (options) => (await import("./commands/uninstall.ts")).uninstall(context, options));

  program.commandsGroup("Requests:");
  command("inbox", "list the requests that wait for an answer")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/inbox.ts")).inbox(context));
  command("answer <id> <option>", "answer a request")
    .option("--text <text>", "a note with a denial, or a reply in your own words")
    .addHelpText("after", '\n"compa inbox" shows ids and options. Exits with 1 if the request was already settled.')
    .action(async (id, option, options) => (await import("./commands/answer.ts")).answer(context, id, option, options));
  command("ask", "ask from a script, and wait for the answer")
    .addOption(
      new Option("--command <command>", "ask whether this may run; it is not run").conflicts(["question", "option"]),
    )
    .option("--question <question>", "ask this, and print the reply")
    .option("--option <label>", "a choice for the question; may be repeated", collect)
    .option("--timeout <seconds>", "how long to wait (default: 24 hours)", parseSeconds)
    .addHelpText("after", "\nExits with 0 if allowed or answered, 1 if denied, 2 on an error, 3 with no answer.")
    .action(async (options) => (await import("./commands/ask.ts")).ask(context, options));
  command("risk [command]", "rate a shell command without running it")
    .option("--cwd <folder>", "where it would run (default: here)")
    .option("--batch", "rate each {command, cwd} line of stdin, and print a JSON line for it")
    .option(...JSON_FLAG)
    .action(async (text, options) => (await import("./commands/risk.ts")).risk(context, text, options));
  command("log", "show the decisions: what was asked, who decided, and when")
    .option("--last <count>", "only the last so many (default: 50, and all with --json or --csv)", parseCount)
    .option(...JSON_FLAG)
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action(async (options) => (await import("./commands/log.ts")).log(context, options))
    .command("verify")
    .description("check that no decision was changed or removed; exits with 1 if one was")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/log.ts")).verify(context));
  defineRules(command("rules", "list, add, remove or test standing answers"), context);
  command("away", "show or set whether you are away from the desk")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .option(...JSON_FLAG)
    .action(async (state) => (await import("./commands/away.ts")).away(context, state));
  command("pause", "show or set whether every agent is held at its next action")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .option(...JSON_FLAG)
    .action(async (state) => (await import("./commands/pause.ts")).pause(context, state));

  program.commandsGroup("Sessions (the start of an id will do):");
  defineSessionCommands(program, context);

  program.commandsGroup("Undo, in the current folder:");
  command("checkpoints", "list the turns, destructive actions and undos that can be undone")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/checkpoints.ts")).listCheckpoints(context));
  command("undo [id]", "take back what a turn did to the files (default: the last turn)")
    .option("-y, --yes", "do not ask")
    .option("--diff", "show each file's changes")
    .option("--file <path>", "only this file or folder; may be repeated", collect)
    .addOption(new Option("--overlaps <choice>", "for files in which later edits overlap").choices(["keep", "restore"]))
    .option(...JSON_FLAG)
    .addHelpText("after", "\nWith --yes and no --overlaps, overlapping files are kept, and it exits with 1.")
    .action(async (id, options) => (await import("./commands/undo.ts")).undo(context, id, options));

  program.commandsGroup("Worktrees:");
  const branching = (): Promise<typeof import("./commands/worktrees.ts")> => import("./commands/worktrees.ts");
  const worktrees = command("worktrees", "list, merge or discard the worktrees that tasks run in")
    .option(...JSON_FLAG)
    .action(async () => (await branching()).listWorktrees(context));
  worktrees
    .command("merge [name]")
    .description("merge its commits into the branch that it came from (default: the one you are in)")
    .option(...JSON_FLAG)
    .action(async (name) => (await branching()).mergeWorktree(context, name));
  worktrees
    .command("discard [name]")
    .description("say what would be lost, then delete its folder and its branch")
    .option("-y, --yes", "do not ask")
    .option(...JSON_FLAG)
    .action(async (name, options) => (await branching()).discardWorktree(context, name, options));
  worktrees
    .command("setup [command]")
    .description("show or set the shell command that prepares each new worktree of this repository")
    .option("--clear", "run none")
    .option(...JSON_FLAG)
    .action(async (line, options) => (await branching()).setUpWorktrees(context, line, options));

  program.commandsGroup("The bridge:");
  const lifecycle = (): Promise<typeof import("./commands/lifecycle.ts")> => import("./commands/lifecycle.ts");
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
    .action(async () => (await import("./commands/service.ts")).install(context));
  service
    .command("remove")
    .description("undo that")
    .action(async () => (await import("./commands/service.ts")).remove(context));
  command("settings [name] [value]", "show or change the settings")
    .option(...JSON_FLAG)
    .action(async (name, value) => (await import("./commands/settings.ts")).settings(context, name, value));
  command("token", "print the bearer token for scripts").action(async () => (await lifecycle()).token(context));

  program.commandsGroup("From other networks:");
  const remote = command("remote [url]", "show how phones reach the bridge, or point it at a relay")
    .option("--token <token>", 'from "compa relay token"; - reads it from stdin')
    .option("--app-url <url>", "where offers open the web app, if not at the relay")
    .option("--cert <file>", "serve HTTPS from this computer with this PEM chain")
    .option("--key <file>", "its key")
    .option("--host <host>", "a name in it that leads here, with a port if not 8443")
    .option(...JSON_FLAG)
    .action(async (url, options) => (await import("./commands/remote.ts")).remote(context, url, options));
  remote
    .command("tailscale")
    .description("serve HTTPS to your tailnet")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/remote.ts")).tailscale(context));
  remote
    .command("off")
    .description("go back to this network alone")
    .option(...JSON_FLAG)
    .action(async () => (await import("./commands/remote.ts")).off(context));
  const relaying = (): Promise<typeof import("./commands/relay.ts")> => import("./commands/relay.ts");
  const relay = command("relay", "run a relay in the foreground, and print its port")
    .option("--port <port>", "the port", parsePort, RELAY_PORT)
    .option("--listen <address>", "the address to listen on (default: all)")
    .option("--tls-cert <file>", "serve HTTPS with this PEM chain, and follow its renewals")
    .option("--tls-key <file>", "its key")
    .option("--proxies <count>", "how many proxies of yours add to X-Forwarded-For", parseCount)
    .addOption(new Option("--nats <url>", "work as one with the other relays on this NATS").env("COMPA_RELAY_NATS"))
    .option("--verifier <url>", "have this service judge tokens, in place of the relay's own")
    .option("--max-bridges <count>", "bridges at once", parseCount, DEFAULT_LIMITS.maxBridges)
    .option("--max-links <count>", "devices' links at once", parseCount, DEFAULT_LIMITS.maxLinks)
    .option("--bridges-per-token <count>", "bridges for each token", parseCount, DEFAULT_LIMITS.bridgesPerToken)
    .option("--kilobytes-per-second <count>", "for each bridge", parseCount, DEFAULT_LIMITS.kilobytesPerSecond)
    .option("--opens-per-minute <count>", "new links for each client", parseCount, DEFAULT_LIMITS.opensPerMinute)
    .action(async (options) => (await relaying()).serve(context, options));
  const relayToken = relay
    .command("token")
    .description("print a new token for a bridge; or list or revoke them")
    .option("--label <text>", "whose it is, for the list")
    .option("--json", "print {id, token}")
    .action(async (options) => (await relaying()).issueToken(context, options.label));
  relayToken
    .command("list")
    .description("list the tokens in force")
    .option(...JSON_FLAG)
    .action(async () => (await relaying()).listTokens(context));
  relayToken
    .command("revoke <id>")
    .description("revoke a token, and drop its bridges")
    .action(async (id) => (await relaying()).revokeToken(context, id));
  relay
    .command("app <folder>")
    .description('write the web app to a folder, to host it yourself for "remote --app-url"')
    .action(async (folder) => (await relaying()).copyApp(context, folder));

  program.commandsGroup("For agents and editors to start:");
  command("acp <command> [arguments...]", "run an ACP agent for an editor, and show it on the phone")
    .usage("-- <command> [arguments...]")
    .passThroughOptions()
    .action(async (agent, args) => (await import("./commands/acp.ts")).acp(context, agent, args));
  command("mcp", "serve ask_human, request_approval and notify to an MCP client")
    .option("--wait <seconds>", "how long a call waits before it returns a ticket", parseSeconds, 50)
    .action(async (options) => (await import("./commands/mcp.ts")).mcp(context, options.wait));
  // Listed for the help alone: the executable runs it without loading this table.
  command("hook <agent>", "what an agent's settings call");
  program.helpCommand(true);
}

export async function run(installation: Installation, runBridge: (port?: number) => Promise<void>): Promise<void> {
  const context: Context = { installation, home: findHome(), json: false, interactive: false };
  const program = new Command("compa")
    .description(
      "Answer your coding agent's approvals, questions and plans from your phone.\nWith no command: start the bridge, show the QR code and watch the inbox.",
    )
    .version(installation.version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('Run "compa --help" to see the commands.')
    .addHelpText("after", EXAMPLES)
    .hook("preAction", (_, command) => {
      context.json = command.optsWithGlobals().json === true;
      const onTerminal = process.stdout.isTTY && process.stderr.isTTY && process.stdin.isTTY;
      context.interactive = Boolean(onTerminal) && !context.json && process.env.TERM !== "dumb";
    });
  defineCommands(program, context, runBridge);
  // With an action of its own, commander would call a mistyped command "too many arguments".
  if (process.argv.length === 2) program.action(async () => (await import("./commands/start.ts")).start(context));

  // A reader such as `head` may leave early, which must not change the exit code.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") process.exitCode = EXIT.error;
  });
  try {
    // Under an editor's Node, commander would otherwise take the script for the first argument.
    await program.parseAsync(process.argv, { from: "node" });
  } catch (error) {
    if (!(error instanceof CommanderError)) console.error((await import("./terminal/errors.ts")).errorText(error));
    // From `ask`, 0 means "allowed", and an unquoted command such as `shutdown -h now` reads as a call for help.
    const mayBeTakenForYes = process.argv[2] === "ask" && process.argv.length > 4;
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 && !mayBeTakenForYes ? 0 : EXIT.error;
  }
}
