// The entry of dist/agent.bundle. It loads only what the caller goes on to use.
import { findHome } from "@compa/local/home";
import type { AgentOptions } from "./acp/server.ts";

/** Runs Codra on stdin and stdout, and ends the process when its client goes. */
export async function serveAcp(options: AgentOptions): Promise<void> {
  return (await import("./acp/stdio.ts")).serveStdio(options);
}

/** The id of the model that a session would use. Throws a sentence that says what to set up or correct. */
export async function checkModel(env: NodeJS.ProcessEnv): Promise<string> {
  const [{ readSettings }, { chooseModel }] = await Promise.all([import("./settings.ts"), import("./model/choose.ts")]);
  return chooseModel(readSettings(findHome(env.COMPA_HOME || undefined), env), env).id;
}
