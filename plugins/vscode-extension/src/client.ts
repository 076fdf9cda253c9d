// Joins the parts that talk to the bridge, and runs the commands.
import { randomUUID } from "node:crypto";
import { delimiter } from "node:path";
import { findBridge } from "@compa/cli/bridge-control";
import { isNewer } from "@compa/cli/copies";
import { errorText } from "@compa/cli/terminal/errors";
import { requestHeading } from "@compa/cli/terminal/request-text";
import { count } from "@compa/cli/terminal/text";
import { itemText } from "@compa/cli/terminal/timeline-text";
import { emptyTimeline, reduceTimeline } from "@compa/client";
import { ownerClient } from "@compa/client/node";
import { isBridgeGone } from "@compa/client/node/failures";
import { findHome } from "@compa/local/home";
import { Effect, type Request } from "@compa/proto/request";
import * as vscode from "vscode";
import type { AgentNews } from "./agent-news.ts";
import { announce } from "./announcements.ts";
import { answer, chooseAnswer, plainOption } from "./answering.ts";
import type { Command } from "./commands.ts";
import { connectAgents, disconnectAgents } from "./connect-agents.ts";
import { openRequest, requestIdOf, serveDocuments, showText } from "./documents.ts";
import { reportFailures } from "./failure-notices.ts";
import { Lifecycle } from "./lifecycle.ts";
import { showPairing } from "./pairing-panel.ts";
import { plainText } from "./plain-text.ts";
import { editorContext } from "./program-copy.ts";
import { clearRelayToken, followRelaySetting, setRelayToken } from "./relay-setting.ts";
import { showStatus } from "./status-bar.ts";
import { requireTrust } from "./trust.ts";
import { undo } from "./undo.ts";
import { showViews } from "./views.ts";
import { WindowState } from "./window-state.ts";

const RESTART = "Restart Bridge";

export interface Client {
  /** `target` is a row, a request's document, or nothing. */
  run(command: Command, target?: vscode.Uri | { id?: string }): Promise<void>;
  close(): Promise<void>;
}

function restartIfChosen(choice: string | undefined): void {
  if (choice) void vscode.commands.executeCommand("compa.restartBridge");
}

function showBridgeError(error: unknown): void {
  const text = isBridgeGone(error) ? "The bridge is not running." : plainText(errorText(error));
  void vscode.window.showErrorMessage(text, RESTART).then(restartIfChosen);
}

function showError(error: unknown): void {
  if (isBridgeGone(error)) showBridgeError(error);
  else void vscode.window.showErrorMessage(plainText(errorText(error)));
}

export function startClient(extension: vscode.ExtensionContext, tell: (news: AgentNews) => void): Client {
  const home = findHome();
  const client = ownerClient(home);
  const state = new WindowState();
  const open = new AbortController();
  const failures = reportFailures(home);
  let prepared: Promise<Lifecycle> | undefined;
  const lifecycle = (): Promise<Lifecycle> => {
    prepared ??= editorContext(extension.asAbsolutePath("program"), home).then((context) => new Lifecycle(context));
    return prepared;
  };

  let wasLinked = false;
  let pid: number | undefined;
  const followLink = async (): Promise<void> => {
    if (state.linked === wasLinked || open.signal.aborted) return;
    wasLinked = state.linked;
    if (!state.linked) return pid ? (await lifecycle()).recover(pid) : undefined;
    const { context } = await lifecycle();
    const bridge = await findBridge(context);
    pid = bridge?.pid;
    followRelaySetting(extension, client).catch(showError);
    const { version } = context.installation;
    if (!bridge || !isNewer(version, bridge.version)) return;
    const gap = `The running bridge is version ${bridge.version}, and ${version} is installed. A restart keeps pending requests.`;
    void vscode.window.showInformationMessage(gap, RESTART).then(restartIfChosen);
  };

  extension.subscriptions.push(
    showStatus(state),
    showViews(state),
    serveDocuments(state),
    announce(state, tell),
    failures,
    state.onChange(() => followLink().catch(showBridgeError)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => state.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => state.refresh()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (state.linked && change.affectsConfiguration("compa")) followRelaySetting(extension, client).catch(showError);
    }),
  );
  // Next steps name `compa`. It comes last, so that an npm install wins.
  extension.environmentVariableCollection.description = "Adds the `compa` command.";
  extension.environmentVariableCollection.append("PATH", delimiter + home.bin);
  state.follow(client, open.signal);
  lifecycle()
    .then((bridge) => bridge.open())
    .catch(showBridgeError);

  const withRequest = (work: (request: Request) => unknown) => (id?: string) => {
    const request = state.pending.find((each) => each.id === id);
    if (!request) throw new Error("That request is no longer waiting.");
    return work(request);
  };
  const commands: Record<Command, (id?: string) => unknown> = {
    pair: (host) => showPairing(client, host),
    connectAgents: async () => requireTrust("Connecting agents") && connectAgents((await lifecycle()).context),
    disconnectAgents: async () => disconnectAgents((await lifecycle()).context),
    undo: () => requireTrust("Undo") && undo(client),
    async restartBridge() {
      const { drivenTurns = 0 } = state.linked ? await client.bridge.getStatus({}) : {};
      const loss = `A restart would cut off ${count(drivenTurns, "turn")} that the bridge runs.`;
      if (drivenTurns > 0 && !(await vscode.window.showWarningMessage(loss, { modal: true }, RESTART))) return;
      // A newer copy may have been installed since, or the first copying may have failed.
      prepared = undefined;
      await lifecycle()
        .then((bridge) => bridge.restart())
        .catch(showBridgeError);
    },
    showLog: () => vscode.window.showTextDocument(vscode.Uri.file(home.log)),
    setRelayToken: () => setRelayToken(extension, client),
    clearRelayToken: () => clearRelayToken(extension),
    async review(given) {
      const items = state.pending.map((request) => ({ label: plainText(requestHeading(request)), id: request.id }));
      const id = given ?? (await vscode.window.showQuickPick(items, { title: "Waiting requests" }))?.id;
      if (id) await withRequest(openRequest)(id);
    },
    allow: withRequest((request) =>
      state.justShifted
        ? void vscode.window.showWarningMessage("Not allowed yet: the inbox changed as you clicked.")
        : answer(client, request, plainOption(request, Effect.ALLOW)),
    ),
    deny: withRequest((request) => answer(client, request, plainOption(request, Effect.DENY))),
    answer: withRequest((request) => chooseAnswer(client, request)),
    async showSession(id) {
      const session = state.sessions.find((each) => each.id === id);
      if (!session) return;
      const reading = new AbortController();
      for await (const message of client.sessions.watchTimeline({ session: id }, { signal: reading.signal })) {
        const { items } = reduceTimeline(emptyTimeline, message);
        reading.abort();
        return showText("Timeline", items.map((item) => itemText(item, session)).join("\n"));
      }
    },
    async sendFollowUp(session) {
      const text =
        requireTrust("Sending a follow-up") && (await vscode.window.showInputBox({ title: "The agent's next prompt" }));
      if (!text) return;
      await client.sessions.sendFollowUp({ session, text, key: randomUUID() });
      vscode.window.setStatusBarMessage("The session's timeline shows when the follow-up is delivered.", 5000);
    },
    interrupt: (session) => client.sessions.interrupt({ session }),
  };

  return {
    async run(command, target) {
      try {
        await commands[command](target instanceof vscode.Uri ? requestIdOf(target) : target?.id);
      } catch (error) {
        showError(error);
      }
    },
    async close() {
      open.abort();
      await failures.close();
      await (await prepared)?.close();
    },
  };
}
