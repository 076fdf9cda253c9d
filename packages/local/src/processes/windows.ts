import { win32 } from "node:path";

/** By its full path, since Windows looks for a bare name in the current folder first, which may be a workspace. */
function systemProgram(path: string): string {
  return win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", path);
}

export const POWERSHELL = systemProgram("WindowsPowerShell/v1.0/powershell.exe");
export const TASKKILL = systemProgram("taskkill.exe");

/**
 * Closes a terminal of node-pty's, which ends all that is attached to it. If its shell has ended, node-pty cannot list
 * those, and 5 seconds later would kill whatever has the shell's process id by then.
 */
export function closeConsole(pty: { kill(): void }): void {
  const agent: { exitCode?: number; _getConsoleProcessList(): Promise<number[]> } = Reflect.get(pty, "_agent");
  if (agent.exitCode !== undefined) agent._getConsoleProcessList = async () => [];
  pty.kill();
}
