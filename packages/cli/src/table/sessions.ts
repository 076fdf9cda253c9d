import { type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { group, JSON_FLAG } from "./options.ts";

const RUN_HELP = `
Examples:
  compa run claude-code "Fix the failing test"
  compa run codex "Add a CSV export" --worktree --json
  compa run --command "goose acp" "Explain this project"

"compa agents" lists the agents. The session goes on when this command ends.`;

const AGENT_HELP = `
Examples:
  ANTHROPIC_API_KEY=... compa agent "Fix the failing test"
  compa agent --base-url http://localhost:11434/v1 --model qwen3-coder
  compa agent --continue

Ctrl-C interrupts a turn and Ctrl-D leaves. The session goes on, and shows on the phone.`;

export function defineSessions(program: Command, context: Context): void {
  const command = group(program, "Sessions (the start of an id will do):");
  const driven = (): Promise<typeof import("../commands/driven.ts")> => import("../commands/driven.ts");
  command("run [agent] [prompt]", "start an agent in this folder, and follow it")
    .usage("[options] <agent> <prompt>")
    .option("--worktree", "in a git worktree and branch of its own")
    .option("--model <model>", "the model (default: the agent's own)")
    .option("--mode <mode>", "the permission mode (default: one that asks)")
    .option("--command <command>", "in place of an agent's name: a command that starts any ACP agent")
    .option("--json", "print {id} and exit")
    .addHelpText("after", RUN_HELP)
    .action(async (agent, prompt, options) =>
      (await import("../commands/run.ts")).run(context, [agent, prompt], options),
    );
  command("agent [prompt]", "work with Codra, the built-in agent, in this folder")
    .option("--model <model>", "the model (default: that of the settings, or of the provider whose key is set)")
    .option("--base-url <url>", "the address of an OpenAI-compatible server")
    .addOption(new Option("--continue", "go on with this folder's last session").conflicts("session"))
    .option("--session <id>", "go on with this session")
    .option("--check", "print the model that it would use, or how to set one up")
    .addOption(new Option("--acp", "serve ACP on stdio, for an editor").conflicts(["continue", "session"]))
    .addHelpText("after", AGENT_HELP)
    .allowExcessArguments()
    .action(async (prompt, options, { args }) => {
      if (args.length > 1) throw new Error('Put the prompt in quotes: compa agent "Fix the failing test".');
      if (!options.check && !options.acp) return (await import("../commands/agent.ts")).agent(context, prompt, options);
      if (prompt !== undefined) throw new Error("Give no prompt with --acp or --check.");
      const { printModel, serveAcp } = await import("../commands/agent-model.ts");
      return (options.check ? printModel : serveAcp)(context, options);
    });
  command("agents", 'list the agents that "compa run" can start')
    .option(...JSON_FLAG)
    .action(async () => (await driven()).listAgents(context))
    .command("install <agent>")
    .description("install an agent's adapter")
    .action(async (agent) => (await driven()).installAgent(context, agent));
  const sessions = command("sessions", "list what each agent is doing, show a timeline, or stop or move a session")
    .option(...JSON_FLAG)
    .action(async () => (await import("../commands/sessions.ts")).listSessions(context));
  sessions
    .command("show <id>")
    .description("print a session's timeline, oldest first")
    .option("--full", "do not cut long text")
    .option(...JSON_FLAG)
    .action(async (id, options) => (await import("../commands/sessions.ts")).showSession(context, id, options));
  sessions
    .command("stop <id>")
    .description("end the agent of a session that the bridge runs, and all that it started")
    .option("--force", "give it no time to end by itself")
    .action(async (id, options) => (await driven()).stopSession(context, id, options));
  sessions
    .command("desk <id>")
    .description("stop it, and print the command that opens it in a terminal")
    .action(async (id) => (await driven()).handOver(context, id));
  sessions
    .command("continue <id>")
    .description("have the bridge take up a session that has ended")
    .action(async (id) => (await driven()).continueHere(context, id));
  command("send <id> <text>", "send a session a follow-up").action(async (id, text) =>
    (await import("../commands/steer.ts")).send(context, id, text),
  );
  command("interrupt <id>", "end a session's turn").action(async (id) =>
    (await import("../commands/steer.ts")).interrupt(context, id),
  );
}
