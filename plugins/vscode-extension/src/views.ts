// The inbox and the sessions. Tooltips are strings, never Markdown.
import { actionText, requestPreview, requestText } from "@compa/cli/terminal/request-text";
import { count } from "@compa/cli/terminal/text";
import { describeSessionState, isBusy, sessionTitle } from "@compa/client";
import { Effect, Level, type Request } from "@compa/proto/request";
import type { Session } from "@compa/proto/session";
import * as vscode from "vscode";
import { plainOption, riskLines } from "./answering.ts";
import { plainText, shortPath } from "./plain-text.ts";
import type { WindowState } from "./window-state.ts";

/** A row has Allow only if it can show all that is asked. Anything longer is opened first. */
const ROW_LENGTH = 30;
const TOOLTIP_LENGTH = 2000;

type Row = vscode.TreeItem & { children?: Row[] };

function requestRow(request: Request): Row {
  const { id, risk, agentLabel, title } = request;
  const fits = request.action?.kind.case === "shell" && actionText(request.action).join("\n").length <= ROW_LENGTH;
  const command = { command: "compa.review", title: "Review", arguments: [{ id }] };
  const preview = requestPreview(request);
  const lines = [
    plainText(request.action?.kind.case === "edit" ? shortPath(preview, request.workspace) : preview),
    ...riskLines(request),
  ];
  const high = (risk?.level ?? 0) >= Level.HIGH;
  return {
    id,
    label: plainText(title),
    description: plainText(agentLabel),
    tooltip: requestText(request).slice(0, TOOLTIP_LENGTH),
    iconPath: high
      ? new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.errorForeground"))
      : new vscode.ThemeIcon("bell"),
    contextValue: [
      fits && plainOption(request, Effect.ALLOW) && "allow",
      plainOption(request, Effect.DENY) && "deny",
    ].join(),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    children: lines.map((label, index) => ({ id: `${id}/${index}`, label, tooltip: label, command })),
    command,
  };
}

function sessionRow(session: Session): Row {
  const { id, agentLabel, activity, watchOnly, cannotSend, cannotInterrupt } = session;
  const facts = [describeSessionState(session), watchOnly && "watch only", agentLabel];
  return {
    id,
    label: plainText(sessionTitle(session)),
    description: plainText(facts.filter(Boolean).join(" · ")),
    tooltip: [sessionTitle(session), activity, watchOnly].filter(Boolean).map(plainText).join("\n"),
    iconPath: new vscode.ThemeIcon(isBusy(session) ? "play-circle" : "circle-large-outline"),
    contextValue: [!cannotSend && "send", !cannotInterrupt && "interrupt"].join(),
    command: { command: "compa.showSession", title: "Show Timeline", arguments: [{ id }] },
  };
}

export function showViews(state: WindowState): vscode.Disposable {
  const view = (name: string, rows: () => Row[]) =>
    vscode.window.createTreeView<Row>(name, {
      treeDataProvider: {
        onDidChangeTreeData: state.onChange,
        getChildren: (row) => (row ? row.children : rows()),
        getTreeItem: (row) => row,
      },
    });
  const inbox = view("compa.inbox", () => state.pending.map(requestRow));
  const sessions = view("compa.sessions", () => state.sessions.map(sessionRow));
  const label = (): void => {
    const waiting = state.pending.length;
    inbox.badge = waiting > 0 ? { value: waiting, tooltip: `${count(waiting, "request")} waiting` } : undefined;
    const restricted = waiting > 0 && !vscode.workspace.isTrusted;
    inbox.message = restricted ? "Restricted Mode: you can deny here, but not allow." : undefined;
  };
  return vscode.Disposable.from(inbox, sessions, state.onChange(label));
}
