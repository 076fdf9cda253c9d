import { Argument, type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { collect, group, JSON_FLAG, parseCount, parseSeconds } from "./options.ts";
import { defineRules } from "./rules.ts";

export function defineRequests(program: Command, context: Context): void {
  const command = group(program, "Requests:");
  command("inbox", "list the requests that wait for an answer")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/inbox.ts")).inbox(context));
  command("answer <id> <option>", "answer a request")
    .option("--text <text>", "a note with a denial, or a reply in your own words")
    .addHelpText("after", '\n"compa inbox" shows ids and options. Exits with 1 if the request was already settled.')
    .action(async (id, option, options) =>
      (await import("../commands/answer.ts")).answer(context, id, option, options),
    );
  command("ask", "ask from a script, and wait for the answer")
    .addOption(
      new Option("--command <command>", "ask whether this may run; it is not run").conflicts(["question", "option"]),
    )
    .option("--question <question>", "ask this, and print the reply")
    .option("--option <label>", "a choice for the question; may be repeated", collect)
    .option("--timeout <seconds>", "how long to wait (default: 24 hours)", parseSeconds)
    .addHelpText("after", "\nExits with 0 if allowed or answered, 1 if denied, 2 on an error, 3 with no answer.")
    .action(async (options) => (await import("../commands/ask.ts")).ask(context, options));
  command("risk [command]", "rate a shell command without running it")
    .option("--cwd <folder>", "where it would run (default: here)")
    .option("--batch", "rate each {command, cwd} line of stdin, and print a JSON line for it")
    .option(...JSON_FLAG)
    .action(async (text, options) => (await import("../commands/risk.ts")).risk(context, text, options));
  command("log", "show the decisions: what was asked, who decided, and when")
    .option("--last <count>", "only the last so many (default: 50, and all with --json or --csv)", parseCount)
    .option(...JSON_FLAG)
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .action(async (options) => (await import("../commands/log.ts")).log(context, options))
    .command("verify")
    .description("check that no decision was changed or removed; exits with 1 if one was")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/log.ts")).verify(context));
  defineRules(command("rules", "list, add, remove or test standing answers"), context);
  command("away", "show or set whether you are away from the desk")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .option(...JSON_FLAG)
    .action(async (state) => (await import("../commands/away.ts")).away(context, state));
  command("pause", "show or set whether every agent is held at its next action")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .option(...JSON_FLAG)
    .action(async (state) => (await import("../commands/pause.ts")).pause(context, state));
}
