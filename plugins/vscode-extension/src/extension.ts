import * as vscode from "vscode";
import type { AgentNews } from "./agent-news.ts";
import { registerBuddy } from "./buddy/index.ts";

export function activate(context: vscode.ExtensionContext): void {
  const news = new vscode.EventEmitter<AgentNews>();
  registerBuddy(context, news.event);
  const status = vscode.window.createStatusBarItem("compa.status", vscode.StatusBarAlignment.Left);
  status.text = "$(device-mobile) Compa";
  status.show();
  context.subscriptions.push(status, news);
}
