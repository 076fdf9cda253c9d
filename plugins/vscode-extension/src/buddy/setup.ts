import * as vscode from "vscode";
import type { Setup } from "./buddy.ts";
import { endpointIn, faultInKey, type Grant, grantFor, OPENAI } from "./grant.ts";

export const SECTION = "compa.buddy";
export const GRANT = "compa.buddy.grant";

const BAD_ENDPOINT = `Buddy's endpoint must be a base URL such as ${OPENAI}, with no password or query.`;

function endpoint(): string | undefined {
  return endpointIn(String(vscode.workspace.getConfiguration(SECTION).get("endpoint") ?? ""));
}

export async function readSetup(secrets: vscode.SecretStorage): Promise<Setup> {
  const settings = vscode.workspace.getConfiguration(SECTION);
  const common = {
    model: String(settings.get("model") ?? "").trim() || "gpt-4o-mini",
    dailyCap: Number(settings.get("dailyCap")) || 0,
  };
  const address = endpoint();
  if (!vscode.workspace.isTrusted)
    return { ...common, notice: { text: "Buddy is off, since this workspace is not trusted.", remedy: "trust" } };
  if (!address) return { ...common, notice: { text: BAD_ENDPOINT, remedy: "settings" } };
  // A locked keychain is as good as an empty one.
  const grant = grantFor(address, await secrets.get(GRANT).then(undefined, () => undefined));
  if (grant) return { ...common, grant };
  const text = `Buddy is off. Once on, it sends the code around your edits to ${new URL(address).host} and comments on it.`;
  return { ...common, notice: { text, remedy: "key" } };
}

/** Whether the person said yes. */
export async function askForGrant(secrets: vscode.SecretStorage): Promise<boolean> {
  const address = endpoint();
  if (!address) {
    void vscode.window.showErrorMessage(BAD_ENDPOINT);
    return false;
  }
  const prompt = [
    `Buddy will send this key, and the code around your edits, to ${address}.`,
    address.startsWith("http:") ? "That is not encrypted." : "",
    address === OPENAI ? "" : "If it needs no key, leave this empty.",
  ];
  const key = await vscode.window.showInputBox({
    title: "Buddy's API key",
    prompt: prompt.filter(Boolean).join(" "),
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) => faultInKey(text.trim(), address),
  });
  if (key === undefined) return false;
  const grant: Grant = { endpoint: address, key: key.trim() };
  await secrets.store(GRANT, JSON.stringify(grant));
  return true;
}
