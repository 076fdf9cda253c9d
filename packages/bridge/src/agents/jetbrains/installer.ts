import { homedir } from "node:os";
import { join } from "node:path";
import { acpEditorInstaller } from "../acp/editor-installer.ts";
import { jetbrains } from "./agent.ts";

export const jetbrainsInstaller = acpEditorInstaller({
  agent: jetbrains,
  file: () => join(homedir(), ".jetbrains", "acp.json"),
});
