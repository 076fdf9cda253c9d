import { randomUUID } from "node:crypto";
import { BridgeLink } from "@compa/cli/mcp/bridge-link";
import type { Home } from "@compa/local/home";
import { maskSecrets } from "@compa/risk/mask";
import * as vscode from "vscode";
import { windowFolders } from "./window-state.ts";

/** The person pressed Ctrl+C. */
const INTERRUPTED = 130;
const MAX_LENGTH = 200;

/** Tells the phone of failed tasks and commands, as notices in a session of this window's own. */
export function reportFailures(home: Home): vscode.Disposable & { close(): Promise<void> } {
  const link = new BridgeLink(home, () => vscode.env.appName, windowFolders()[0]);
  const report = (setting: string, what: string, exitCode: number | undefined): void => {
    if (!exitCode || exitCode === INTERRUPTED || !vscode.workspace.isTrusted) return;
    if (!vscode.workspace.getConfiguration("compa.notifyPhone").get(setting)) return;
    const message = `Failed with exit code ${exitCode}: ${maskSecrets(what).slice(0, MAX_LENGTH)}`;
    // With no bridge there is nobody to tell, which the status bar says.
    link.tell({ event: "notify", id: randomUUID(), message }).catch(() => {});
  };
  const listeners = vscode.Disposable.from(
    vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => report("failedTasks", execution.task.name, exitCode)),
    vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) =>
      report("failedCommands", execution.commandLine.value, exitCode),
    ),
  );
  return { dispose: () => listeners.dispose(), close: () => link.close() };
}
