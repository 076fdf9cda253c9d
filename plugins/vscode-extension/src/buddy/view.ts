import * as vscode from "vscode";
import type { AgentNews } from "../agent-news.ts";
import { Buddy } from "./buddy.ts";
import { askForGrant, GRANT, readSetup, SECTION } from "./setup.ts";
import { watchTyping } from "./typing.ts";
import type { Usage } from "./usage.ts";
import type { FromView } from "./view-state.ts";

const USAGE = "compa.buddy.usage";
const WAS_OPENED = "compa.buddy.wasOpened";

function pageFor(webview: vscode.Webview, folder: vscode.Uri): string {
  const nonce = crypto.randomUUID();
  const url = (file: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(folder, file));
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>Buddy</title><link rel="stylesheet" href="${url("buddy.css")}"></head>
<body><script nonce="${nonce}" src="${url("buddy.js")}"></script></body></html>`;
}

/** Joins the buddy to the editor: its webview, its settings and its key. */
export class BuddyView {
  readonly #context: vscode.ExtensionContext;
  readonly #buddy: Buddy;
  #host: vscode.WebviewView | undefined;
  #typing: vscode.Disposable | undefined;
  #readings = 0;

  constructor(context: vscode.ExtensionContext, agents: vscode.Event<AgentNews>) {
    const { globalState, secrets, subscriptions } = context;
    this.#context = context;
    this.#buddy = new Buddy({
      now: Date.now,
      dice: Math.random,
      usage: { get: () => globalState.get<Usage>(USAGE), set: (usage) => void globalState.update(USAGE, usage) },
      isVisible: () => this.#host?.visible === true,
      show: (state) => void this.#host?.webview.postMessage(state),
    });
    subscriptions.push(
      agents((news) => this.#buddy.hear(news)),
      secrets.onDidChange(({ key }) => key === GRANT && this.#refresh()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SECTION) && this.#refresh()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => Promise.all([this.#refresh(), this.#askOnce()])),
      { dispose: () => this.#stop() },
    );
    void this.#refresh();
  }

  showIn(host: vscode.WebviewView): void {
    const folder = vscode.Uri.joinPath(this.#context.extensionUri, "dist/buddy-view");
    this.#host = host;
    host.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    host.webview.html = pageFor(host.webview, folder);
    host.webview.onDidReceiveMessage((message: FromView) => this.#receive(message));
    host.onDidDispose(() => {
      if (this.#host === host) this.#host = undefined;
    });
    void this.#askOnce();
  }

  async setKey(): Promise<void> {
    const { globalState, secrets } = this.#context;
    void globalState.update(WAS_OPENED, true);
    if (!(await askForGrant(secrets))) return;
    this.#host?.show(true);
    if (!this.#host) await vscode.commands.executeCommand("compa.buddy.focus");
  }

  async clearKey(): Promise<void> {
    this.#stop();
    await this.#context.secrets.delete(GRANT);
    await this.#refresh();
    void vscode.window.showInformationMessage("Buddy is off, and its key is deleted.");
  }

  /** The editor reopens the view at each start, when a prompt would nag; the view's button stays. */
  async #askOnce(): Promise<void> {
    if (vscode.workspace.isTrusted && !this.#context.globalState.get(WAS_OPENED)) await this.setKey();
  }

  #receive(message: FromView): void {
    const run = vscode.commands.executeCommand;
    if (message === "ready") this.#buddy.show();
    else if (message === "key") void run("compa.buddy.setKey");
    else if (message === "retry") this.#buddy.forgive();
    else if (message === "settings") void run("workbench.action.openSettings", SECTION);
    else if (message === "trust") void run("workbench.trust.manage");
  }

  #stop(): void {
    this.#readings++;
    this.#buddy.configure(undefined);
    this.#typing?.dispose();
  }

  async #refresh(): Promise<void> {
    this.#stop();
    const reading = this.#readings;
    const setup = await readSetup(this.#context.secrets);
    if (reading !== this.#readings) return;
    this.#buddy.configure(setup);
    if ("grant" in setup) this.#typing = watchTyping((pause) => void this.#buddy.consider(pause));
  }
}
