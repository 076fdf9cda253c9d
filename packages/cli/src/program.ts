// The command line. `table/` declares the commands, whose code in `commands/` is parsed only when one runs.
import { findHome } from "@compa/local/home";
import { Command, CommanderError } from "commander";
import { type Context, EXIT } from "./context.ts";
import type { Installation } from "./installation.ts";
import { defineBridge } from "./table/bridge.ts";
import { defineForAgents } from "./table/for-agents.ts";
import { defineRemote } from "./table/remote.ts";
import { defineRequests } from "./table/requests.ts";
import { defineSessions } from "./table/sessions.ts";
import { defineSetUp } from "./table/set-up.ts";
import { defineUndo } from "./table/undo.ts";
import { defineWorktrees } from "./table/worktrees.ts";

const EXAMPLES = `
Examples:
  compa                                  start, pair a phone and watch the inbox
  compa demo                             try it without an agent
  compa ask --command "make deploy" && make deploy

State is kept in COMPA_HOME (default ~/.compa). Errors exit with 2.`;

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
  defineSetUp(program, context);
  defineRequests(program, context);
  defineSessions(program, context);
  defineUndo(program, context);
  defineWorktrees(program, context);
  defineBridge(program, context, runBridge);
  defineRemote(program, context);
  defineForAgents(program, context);
  program.helpCommand(true);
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
