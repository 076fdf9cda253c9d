// Activation only registers names. The bridge's client is a bundle of its own, which is read just afterwards.
import * as vscode from "vscode";
import type { AgentNews } from "./agent-news.ts";
import { registerBuddy } from "./buddy/index.ts";
import type * as ClientBundle from "./client.ts";
import { COMMANDS } from "./commands.ts";

let client: ClientBundle.Client | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const news = new vscode.EventEmitter<AgentNews>();
  registerBuddy(context, news.event);
  const loaded = (): ClientBundle.Client => {
    const { startClient }: typeof ClientBundle = require(context.asAbsolutePath("dist/client.cjs"));
    client ??= startClient(context, (item) => news.fire(item));
    return client;
  };
  const loading = setTimeout(loaded);
  context.subscriptions.push(
    news,
    { dispose: () => clearTimeout(loading) },
    ...COMMANDS.map((name) => vscode.commands.registerCommand(`compa.${name}`, (target) => loaded().run(name, target))),
  );
}

export async function deactivate(): Promise<void> {
  await client?.close();
}
