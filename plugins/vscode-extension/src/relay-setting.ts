import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { relayStatus, relayText } from "@compa/cli/relay-status";
import type { OwnerClient } from "@compa/client/node";
import * as vscode from "vscode";
import { plainText } from "./plain-text.ts";

const LOCAL = "local";

function relayUrl(): string {
  return vscode.workspace.getConfiguration("compa").get("relayUrl", "").trim();
}

/** A token belongs to one relay, so a changed address is never sent another's. */
function tokenKey(): string {
  return `compa.relayToken:${relayUrl()}`;
}

function wanted(): string {
  return vscode.workspace.getConfiguration("compa").get("connection") === "cloud" ? `cloud ${relayUrl()}` : LOCAL;
}

async function apply({ secrets }: vscode.ExtensionContext, client: OwnerClient): Promise<void> {
  if (wanted() === LOCAL) return void (await client.remote.clearRelay({}));
  const url = relayUrl();
  if (!url) throw new Error('Cloud needs a relay. Put its address in the setting "Compa: Relay Url".');
  const [token, before] = await Promise.all([secrets.get(tokenKey()), relayStatus(client)]);
  const same = before?.url === url.replace(/\/$/, "") ? before : undefined;
  if (!token && !same) throw new Error('The relay needs a token. Run "Code Compa: Set Relay Token".');
  const { relay } = await client.remote.setRelay({ url, token, appUrl: same?.appUrl });
  if (relay)
    void vscode.window.showInformationMessage(plainText(`${relayText(relay)} Pair the phone again to use it.`));
}

/** Only a change of the setting reaches the bridge, so that a relay set on the command line stays. */
export async function followRelaySetting(extension: vscode.ExtensionContext, client: OwnerClient): Promise<void> {
  // Not in `globalState`, which is one for all the computers that an editor reaches, while each has its own setting.
  const folder = extension.globalStorageUri.fsPath;
  const file = join(folder, "applied-connection");
  const [applied, now] = [existsSync(file) ? readFileSync(file, "utf8") : undefined, wanted()];
  if (applied === now) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, now);
  if (applied === undefined && (now === LOCAL || (await relayStatus(client)))) return;
  await apply(extension, client);
}

export async function setRelayToken(extension: vscode.ExtensionContext, client: OwnerClient): Promise<void> {
  if (!relayUrl()) throw new Error('First put the relay\'s address in the setting "Compa: Relay Url".');
  const key = tokenKey();
  const token = await vscode.window.showInputBox({
    title: `The token for ${relayUrl()}`,
    password: true,
    ignoreFocusOut: true,
  });
  if (!token?.trim()) return;
  await extension.secrets.store(key, token.trim());
  if (wanted() !== LOCAL) await apply(extension, client);
}

export async function clearRelayToken({ secrets }: vscode.ExtensionContext): Promise<void> {
  await secrets.delete(tokenKey());
  void vscode.window.showInformationMessage(
    "The editor has forgotten the token. To leave the relay too, choose Local.",
  );
}
