import { parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PluginLink } from "@compa/local/socket/plugin-link";
import { exitLike, startAgent } from "../acp/agent-process.ts";
import { startProxy } from "../acp/proxy.ts";
import type { Context } from "../context.ts";

/** A bridge that is stuck must not keep the editor waiting for our exit. */
const LAST_REPORTS_MS = 1000;

export async function acp({ home }: Context, program: string, args: string[]): Promise<void> {
  const agent = await startAgent(program, args, { ...process.env, COMPA_STAND_DOWN: "1" });
  const link = new PluginLink(home, "acp");
  const conversations = startProxy({
    editor: { output: process.stdin, input: process.stdout },
    agent,
    link,
    program: parse(program).name,
    standingDown: Boolean(process.env.COMPA_STAND_DOWN),
  });
  const exit = await agent.ended;
  conversations.end();
  await Promise.all([
    Promise.race([link.flush(), sleep(LAST_REPORTS_MS)]),
    new Promise((resolve) => process.stdout.write("", resolve)),
  ]);
  exitLike(exit);
}
