import type { Home } from "@compa/local/home";
import { PLATFORM } from "@compa/local/platform";
import { guardedHookCommand, hookCommand, needsNodeOnPath } from "../install/launcher.ts";
import { antigravity } from "./agent.ts";

/**
 * The gate must print a decision: none is reported to deny the tool, and "allow" approves it in some releases.
 * So whenever our hook is silent, even because it is gone, the command itself says "ask".
 */
export function gateCommand(home: Home, platform = PLATFORM): string {
  const name = `${antigravity.name}:PreToolUse`;
  const command = guardedHookCommand(home, name, platform);
  if (platform.posix) return `(${command}) | grep . || echo '{"decision":"ask"}'`;
  if (!needsNodeOnPath(home, platform)) return hookCommand(home, `--else decision ask ${name}`, platform);
  const ask = "require('fs').writeSync(1,JSON.stringify({decision:'ask'}))";
  return command.replace('"', `"process.on('exit',function(){process.stdout.bytesWritten||${ask}});`);
}
