import { count } from "@compa/cli/terminal/text";
import * as vscode from "vscode";
import { plainText } from "./plain-text.ts";
import type { WindowState } from "./window-state.ts";

export function showStatus(state: WindowState): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("compa.status", vscode.StatusBarAlignment.Left);
  item.name = "Code Compa";
  const draw = (): void => {
    const { linked, pending, devices, inbox } = state;
    const connected = devices.filter((device) => device.connected);
    const phones = devices.length > 0 ? `${connected.length}/${count(devices.length, "device")}` : "pair a phone";
    const parts = [inbox.paused && "paused", `${pending.length} waiting`, phones].filter(Boolean);
    item.text = linked ? `$(device-mobile) Compa: ${parts.join(", ")}` : "$(debug-disconnect) Compa: no bridge";
    const elsewhere = inbox.pending.length - pending.length;
    item.tooltip = [
      linked ? `${count(pending.length, "request")} in this window` : "Click to start the bridge",
      ...(elsewhere > 0 ? [`${elsewhere} in other folders`] : []),
      ...devices.map(
        (device) => `${plainText(device.name)}: ${linked && device.connected ? "connected" : "not connected"}`,
      ),
    ].join("\n");
    item.backgroundColor = pending.length > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    const whenLinked = pending.length > 0 || devices.length > 0 ? "compa.inbox.focus" : "compa.pair";
    item.command = linked ? whenLinked : "compa.restartBridge";
    void vscode.commands.executeCommand("setContext", "compa.linked", linked);
    void vscode.commands.executeCommand("setContext", "compa.paired", devices.length > 0);
  };
  draw();
  item.show();
  return vscode.Disposable.from(item, state.onChange(draw));
}
