import { basename } from "node:path";
import * as vscode from "vscode";
import type { Pause } from "./buddy.ts";
import { QUIET_MS } from "./gatekeeper.ts";

/** Past this a file is data or a bundle, and masking it would stall the editor's other extensions. */
const MAX_FILE_CHARACTERS = 500_000;
const NEAR_LINES = 30;
/** A timer may fire a moment before the clock agrees. */
const TIMER_SLACK_MS = 20;

interface Tracked {
  before: string;
  /** The document's version when its diagnostics last changed. */
  checkedVersion?: number;
}

function textOf(document: vscode.TextDocument): string | undefined {
  if (document.uri.scheme !== "file" || document.isClosed) return undefined;
  const length = document.offsetAt(new vscode.Position(document.lineCount, 0));
  return length > MAX_FILE_CHARACTERS ? undefined : document.getText();
}

function errorsNear(document: vscode.TextDocument, line: number): string[] {
  const distance = ({ range }: vscode.Diagnostic): number => Math.abs(range.start.line - line);
  return vscode.languages
    .getDiagnostics(document.uri)
    .filter((found) => found.severity === vscode.DiagnosticSeverity.Error && distance(found) <= NEAR_LINES)
    .sort((one, other) => distance(one) - distance(other))
    .map((found) => found.message);
}

/** Reports each pause after the person has typed in a file. */
export function watchTyping(onPause: (pause: Pause) => void): vscode.Disposable {
  const files = new WeakMap<vscode.TextDocument, Tracked>();
  let timer: NodeJS.Timeout | undefined;
  /** An agent or a checkout also changes an open file, but moves no cursor by keyboard. */
  let burst: { document: vscode.TextDocument; isTyped: boolean } | undefined;

  function track(editor: vscode.TextEditor | undefined): void {
    if (!editor || files.has(editor.document)) return;
    const before = textOf(editor.document);
    if (before !== undefined) files.set(editor.document, { before });
  }

  function pause(document: vscode.TextDocument, file: Tracked, offset: number, typedAt: number): void {
    const text = burst?.isTyped ? textOf(document) : undefined;
    burst = undefined;
    if (text === undefined) return;
    // Diagnostics lag behind typing: those from before the last edit may be about code that is now valid.
    const errors = (): string[] =>
      file.checkedVersion === document.version ? errorsNear(document, document.positionAt(offset).line) : [];
    onPause({
      path: document.uri.fsPath,
      folder: vscode.workspace.getWorkspaceFolder(document.uri)?.uri.fsPath,
      name: basename(document.uri.fsPath),
      language: document.languageId,
      before: file.before,
      text,
      offset,
      typedAt,
      errors: errors(),
      markSent: () => {
        file.before = text;
      },
      isStillBroken: () => errors().length > 0,
    });
  }

  function changed({ document, contentChanges: [change] }: vscode.TextDocumentChangeEvent): void {
    const file = files.get(document);
    if (!file || !change || document !== vscode.window.activeTextEditor?.document) return;
    if (burst?.document !== document) burst = { document, isTyped: false };
    clearTimeout(timer);
    timer = setTimeout(
      pause,
      QUIET_MS + TIMER_SLACK_MS,
      document,
      file,
      change.rangeOffset + change.text.length,
      Date.now(),
    );
  }

  function checked({ uris }: vscode.DiagnosticChangeEvent): void {
    const paths = new Set(uris.map(String));
    for (const document of vscode.workspace.textDocuments) {
      const file = files.get(document);
      if (file && paths.has(String(document.uri))) file.checkedVersion = document.version;
    }
  }

  track(vscode.window.activeTextEditor);
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(track),
    vscode.workspace.onDidChangeTextDocument(changed),
    vscode.languages.onDidChangeDiagnostics(checked),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor, kind }) => {
      if (burst?.document === textEditor.document && kind === vscode.TextEditorSelectionChangeKind.Keyboard)
        burst.isTyped = true;
    }),
    { dispose: () => clearTimeout(timer) },
  );
}
