// Requests, timelines and undo previews open as read-only documents, where an agent's words can only be text.
import { basename } from "node:path";
import { requestText } from "@compa/cli/terminal/request-text";
import { levelWord } from "@compa/client";
import { Effect, type Request } from "@compa/proto/request";
import * as vscode from "vscode";
import { plainOption } from "./answering.ts";
import { documentName, editSide } from "./edit-text.ts";
import { plainText } from "./plain-text.ts";
import type { WindowState } from "./window-state.ts";

const REQUEST_SCHEME = "compa-request";
const TEXT_SCHEME = "compa-text";

/** It wraps its lines, so that the end of a long command is not out of sight. */
async function showWrapped(uri: vscode.Uri): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, "compa-text"));
}

export function requestIdOf({ path }: vscode.Uri): string | undefined {
  return path.split("/")[1];
}

export async function openRequest(request: Request): Promise<void> {
  const uri = (name: string, query = "") =>
    vscode.Uri.from({ scheme: REQUEST_SCHEME, path: `/${request.id}/${name}`, query });
  const kind = request.action?.kind;
  const risk = request.risk ? ` (${levelWord(request.risk.level)} risk)` : "";
  if (kind?.case !== "edit" || kind.value.hunks.length === 0) return showWrapped(uri(`Request${risk}`));
  const name = documentName(kind.value);
  const title = plainText(basename(kind.value.path)) + risk;
  await vscode.commands.executeCommand("vscode.diff", uri(name, "before"), uri(name, "after"), title);
}

const texts = new Map<string, string>();
const changed = new vscode.EventEmitter<vscode.Uri>();

export async function showText(name: string, text: string): Promise<void> {
  const uri = vscode.Uri.from({ scheme: TEXT_SCHEME, path: `/${name}` });
  texts.set(uri.path, text);
  changed.fire(uri);
  await showWrapped(uri);
}

export function serveDocuments(state: WindowState): vscode.Disposable {
  const find = (uri: vscode.Uri) => state.inbox.pending.find(({ id }) => id === requestIdOf(uri));
  const provideTextDocumentContent = (uri: vscode.Uri): string => {
    if (uri.scheme === TEXT_SCHEME) return texts.get(uri.path) ?? "";
    const request = find(uri);
    if (!request) return "This request is not waiting for an answer.";
    const kind = request.action?.kind;
    return kind?.case === "edit" && uri.query
      ? editSide(request, kind.value, uri.query === "before" ? "-" : "+")
      : requestText(request);
  };
  const refresh = (): void => {
    const offer = (key: string, has: (request: Request) => unknown) =>
      vscode.commands.executeCommand(
        "setContext",
        key,
        state.pending.filter(has).map(({ id }) => `/${id}`),
      );
    void offer("compa.allowable", (request) => plainOption(request, Effect.ALLOW));
    void offer("compa.deniable", (request) => plainOption(request, Effect.DENY));
    void offer("compa.answerable", ({ options }) => options.length);
    for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === REQUEST_SCHEME) changed.fire(uri);
    for (const tab of vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
      const { input } = tab;
      const shown = input instanceof vscode.TabInputText ? input.uri : undefined;
      const uri = input instanceof vscode.TabInputTextDiff ? input.modified : shown;
      if (state.linked && uri?.scheme === REQUEST_SCHEME && !find(uri))
        void vscode.window.tabGroups.close(tab).then(() => state.noteShift());
    }
  };
  const provider = { onDidChange: changed.event, provideTextDocumentContent };
  return vscode.Disposable.from(
    ...[REQUEST_SCHEME, TEXT_SCHEME].map((scheme) =>
      vscode.workspace.registerTextDocumentContentProvider(scheme, provider),
    ),
    state.onChange(refresh),
  );
}
