import type { Command } from "commander";
import type { Context } from "../context.ts";
import { group, parseSeconds } from "./options.ts";

export function defineForAgents(program: Command, context: Context): void {
  const command = group(program, "For agents and editors to start:");
  command("acp <command> [arguments...]", "run an ACP agent for an editor, and show it on the phone")
    .usage("-- <command> [arguments...]")
    .passThroughOptions()
    .action(async (agent, args) => (await import("../commands/acp.ts")).acp(context, agent, args));
  command("mcp", "serve ask_human, request_approval and notify to an MCP client")
    .option("--wait <seconds>", "how long a call waits before it returns a ticket", parseSeconds, 50)
    .action(async (options) => (await import("../commands/mcp.ts")).mcp(context, options.wait));
  // Listed for the help alone: the executable runs it without loading this table.
  command("hook <agent>", "what an agent's settings call");
}
