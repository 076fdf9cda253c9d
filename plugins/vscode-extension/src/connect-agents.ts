import { findAgents, INSTALLERS, type Installer, isTested, needsNodeOnPath } from "@compa/cli/connecting";
import type { Context } from "@compa/cli/context";
import { pointLauncher } from "@compa/cli/launcher";
import { errorText } from "@compa/cli/terminal/errors";
import * as vscode from "vscode";
import { plainText } from "./plain-text.ts";
import { windowFolders } from "./window-state.ts";

const NEEDS_NODE =
  "Hooks need node on the PATH, since no shell command can name this home folder. Or set COMPA_HOME to a plainer one.";

/** One agent's broken settings must not keep the others from their turn. */
async function forChosen(
  title: string,
  ticked: Installer[],
  work: (installer: Installer) => Promise<void>,
): Promise<void> {
  const items = INSTALLERS.map((installer) => ({
    label: installer.agent.label,
    description: [installer.isPresent() ? "found" : "not found", !isTested(installer) && "untested"]
      .filter(Boolean)
      .join(", "),
    picked: ticked.includes(installer),
    installer,
  }));
  for (const { installer } of (await vscode.window.showQuickPick(items, { title, canPickMany: true })) ?? []) {
    await work(installer).catch((error: unknown) => void vscode.window.showErrorMessage(plainText(errorText(error))));
  }
}

export function connectAgents(context: Context): Promise<void> {
  const { home } = context;
  return forChosen("Add Code Compa to the settings of these agents", findAgents(context).found, async (installer) => {
    await pointLauncher(context);
    const { file } = installer.connect(home);
    const notes = [...(installer.notes ?? []), ...(needsNodeOnPath(home) ? [NEEDS_NODE] : [])];
    const done = `Connected ${installer.agent.label} in ${file}. Restart it if it is running.`;
    void vscode.window.showInformationMessage([done, ...notes].map(plainText).join(" "));
    void vscode.commands.executeCommand("setContext", "compa.connected", true);
    for (const { why, question, apply } of installer.suggestions?.(home) ?? []) {
      if (await vscode.window.showInformationMessage(question, { modal: true, detail: why }, "Yes")) apply();
    }
    for (const obstacle of installer.inspect(home, windowFolders()[0] ?? home.dir).obstacles) {
      void vscode.window.showWarningMessage(plainText(obstacle));
    }
  });
}

export function disconnectAgents({ home }: Context): Promise<void> {
  return forChosen("Take Code Compa out of the settings of these agents", [], async (installer) => {
    const { label } = installer.agent;
    void vscode.window.showInformationMessage(
      installer.disconnect(home).changed ? `Disconnected ${label}.` : `${label} was not connected.`,
    );
  });
}
