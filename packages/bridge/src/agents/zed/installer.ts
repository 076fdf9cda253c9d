import { homedir } from "node:os";
import { join } from "node:path";
import { PLATFORM } from "@compa/local/platform";
import { acpEditorInstaller } from "../acp/editor-installer.ts";
import { settingsFolder } from "../presence.ts";
import { zed } from "./agent.ts";

function folder(): string {
  // Zed does not follow the custom of macOS.
  if (PLATFORM.name === "darwin") return join(homedir(), ".config", "zed");
  return join(settingsFolder(), PLATFORM.posix ? "zed" : "Zed");
}

export const zedInstaller = acpEditorInstaller({
  agent: zed,
  file: () => join(folder(), "settings.json"),
  fields: { type: "custom" },
});
