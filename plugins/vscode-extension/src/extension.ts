import * as vscode from "vscode";
import type { AgentNews } from "./agent-news.ts";

export function activate(context: vscode.ExtensionContext): void {
  const news = new vscode.EventEmitter<AgentNews>();
  context.subscriptions.push(news);
}
