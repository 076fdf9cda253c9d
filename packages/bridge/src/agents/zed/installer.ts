import { homedir } from "node:os";
import { join } from "node:path";
import { acpEditorInstaller } from "../acp/editor-installer.ts";
import { zed } from "./agent.ts";

function settingsFolder(): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env;
  if (process.platform === "win32") return join(APPDATA || join(homedir(), "AppData", "Roaming"), "Zed");
  return join((process.platform === "linux" && XDG_CONFIG_HOME) || join(homedir(), ".config"), "zed");
}

export const zedInstaller = acpEditorInstaller({
  agent: zed,
  file: () => join(settingsFolder(), "settings.json"),
  fields: { type: "custom" },
});
