import { Command } from "commander";
import type { Installation } from "./installation.ts";

export async function run(installation: Installation, runBridge: (port?: number) => Promise<void>): Promise<void> {
  const program = new Command("compa").version(installation.version);
  program.command("bridge").action(() => runBridge());
  await program.parseAsync();
}
