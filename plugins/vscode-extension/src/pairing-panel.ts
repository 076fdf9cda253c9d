import { keepOffering, type OfferView } from "@compa/cli/offers";
import type { OwnerClient } from "@compa/client/node";
import { renderSVG } from "uqr";
import * as vscode from "vscode";
import { plainText } from "./plain-text.ts";

const OTHER_ADDRESS = "compa.pair";
const REMOTE = `This window's files are on another system. If the phone cannot reach this address, set "Compa: Connection" to Cloud.`;

function paragraph(text: string): string {
  return `<p>${text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)}</p>`;
}

function content(view: OfferView): string {
  if (view.kind === "paired") return paragraph(`Paired with ${plainText(view.device.name)}.`);
  if (view.kind === "unavailable") return paragraph(view.reason);
  const next = view.hosts[(view.hosts.indexOf(view.host) + 1) % view.hosts.length];
  const link = `command:${OTHER_ADDRESS}?${encodeURIComponent(JSON.stringify([{ id: next }]))}`;
  return [
    paragraph("Scan this with the phone's camera. The code works once, and renews itself."),
    `<div role="img" aria-label="QR code">${renderSVG(view.url, { border: 4 })}</div>`,
    paragraph(`It leads to ${view.host}.`),
    view.hosts.length > 1 ? `<p><a href="${link}">Try another address</a></p>` : "",
    vscode.env.remoteName ? paragraph(REMOTE) : "",
  ].join("");
}

/** The page runs no script. */
function page(view: OfferView): string {
  return `<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>body{max-width:420px;margin:auto;text-align:center}svg{width:min(100%,60vh);shape-rendering:crispEdges}</style>
<h1>Pair a phone</h1>${content(view)}</html>`;
}

let panel: vscode.WebviewPanel | undefined;
let offering = new AbortController();

/** Offers are made only while the panel can be seen. */
export function showPairing(client: OwnerClient, host?: string): void {
  const offer = (): void => {
    offering.abort();
    offering = new AbortController();
    if (!panel?.visible) return;
    const { webview } = panel;
    void keepOffering(client, { host }, offering.signal, (view) => {
      webview.html = page(view);
    });
  };
  panel?.dispose();
  panel = vscode.window.createWebviewPanel("compa.pair", "Pair a Phone", vscode.ViewColumn.Active, {
    enableCommandUris: [OTHER_ADDRESS],
    localResourceRoots: [],
  });
  let visible = true;
  panel.onDidChangeViewState(({ webviewPanel }) => {
    if (webviewPanel.visible !== visible) offer();
    visible = webviewPanel.visible;
  });
  panel.onDidDispose(() => {
    panel = undefined;
    offering.abort();
  });
  offer();
}
