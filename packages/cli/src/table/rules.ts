import { Argument, type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { JSON_FLAG, parseDuration } from "./options.ts";

const EXAMPLES = `
Examples:
  compa rules add allow 'npm test *'              also covers plain "npm test"
  compa rules add deny 'git push --force'
  compa rules add allow 'src/**' --kind edit --workspace . --for 2h
  compa rules add deny '*.pastebin.com' --kind fetch`;

export function defineRules(rules: Command, context: Context): void {
  const load = (): Promise<typeof import("../commands/rules.ts")> => import("../commands/rules.ts");
  const command = (usage: string, description: string): Command =>
    rules
      .command(usage)
      .description(description)
      .option(...JSON_FLAG);
  rules
    .option(...JSON_FLAG)
    .addHelpText("after", EXAMPLES)
    .action(async () => (await load()).listRules(context));
  command("list", "list them (the default)").action(async () => (await load()).listRules(context));
  command("add", "add a rule, for every agent and workspace unless you name one")
    .addArgument(new Argument("<decision>").choices(["allow", "ask", "deny"]))
    .argument("<pattern>", "words with *, in quotes; or a path glob, a host or a tool, by --kind")
    .addOption(
      new Option("--kind <kind>", "what the pattern is about")
        .choices(["shell", "edit", "read", "fetch", "tool"])
        .default("shell"),
    )
    .option("--agent <name>", "only for this agent")
    .option("--workspace <folder>", "only in this folder and its git worktrees")
    .option("--session <id>", "only for this session")
    .option("--for <time>", "only for so long, such as 30m, 2h or 7d", parseDuration)
    .addHelpText("after", EXAMPLES)
    .action(async (decision, pattern, options) => (await load()).addRule(context, decision, pattern, options));
  command("remove <id>", "remove a rule").action(async (id) => (await load()).removeRule(context, id));
  command("test <command>", "show what the rules say to a shell command, without running it")
    .option("--cwd <folder>", "where it would run (default: here)")
    .option("--agent <name>", "as this agent")
    .option("--session <id>", "in this session (its whole id)")
    .action(async (text, options) => (await load()).testRules(context, text, options));
  command("autopilot", "show or set whether all that is rated low is allowed")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .action(async (state) => (await load()).autopilot(context, state));
}
