import type { Home } from "@compa/local/home";
import { guardedHookCommand } from "../install/launcher.ts";
import { antigravity } from "./agent.ts";

/**
 * The gate must print a decision: none is reported to deny the tool, and "allow" approves it in some releases.
 * So whenever our hook is silent, even because it is gone, the command itself says "ask".
 */
export function gateCommand(home: Home, platform: NodeJS.Platform = process.platform): string {
  const command = guardedHookCommand(home, `${antigravity.name}:PreToolUse`, platform);
  if (platform !== "win32") return `(${command}) | grep . || echo '{"decision":"ask"}'`;
  const ask = "require('fs').writeSync(1,JSON.stringify({decision:'ask'}))";
  return command.replace('"', `"process.on('exit',function(){process.stdout.bytesWritten||${ask}});`);
}
