import * as vscode from "vscode";

/** Whether the workspace is trusted. If not, says that `what` needs it. */
export function requireTrust(what: string): boolean {
  if (vscode.workspace.isTrusted) return true;
  void vscode.window
    .showWarningMessage(`${what} is off in Restricted Mode. Trust this workspace first.`, "Manage Trust")
    .then((choice) => choice && vscode.commands.executeCommand("workbench.trust.manage"));
  return false;
}
