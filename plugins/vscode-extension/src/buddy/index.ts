import { createRequire } from "node:module";
import * as vscode from "vscode";
import type { AgentNews } from "../agent-news.ts";
import type { BuddyView } from "./view.ts";

/** All but this file is a bundle of its own, read when the view is first opened or a command is run. */
export function registerBuddy(context: vscode.ExtensionContext, agents: vscode.Event<AgentNews>): void {
  let loaded: BuddyView | undefined;
  function view(): BuddyView {
    const path = context.asAbsolutePath("dist/buddy.cjs");
    const bundle: typeof import("./view.ts") = createRequire(path)(path);
    loaded ??= new bundle.BuddyView(context, agents);
    return loaded;
  }
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider("compa.buddy", { resolveWebviewView: (host) => view().showIn(host) }),
    vscode.commands.registerCommand("compa.buddy.setKey", () => view().setKey()),
    vscode.commands.registerCommand("compa.buddy.clearKey", () => view().clearKey()),
  );
}
