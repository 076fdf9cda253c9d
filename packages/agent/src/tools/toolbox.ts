// Every kit of one session.
import type { McpServer } from "@agentclientprotocol/sdk";
import type { Settings } from "../settings.ts";
import { browserKit } from "./browser/kit.ts";
import { fileKit } from "./files/kit.ts";
import { gitKit } from "./git/kit.ts";
import { mcpKit } from "./mcp/kit.ts";
import { searchKit } from "./search/kit.ts";
import { type ShellKit, shellKit } from "./shell/kit.ts";
import type { Kit, Site, Tool } from "./tool.ts";

export interface Toolbox extends Required<Kit> {
  /** With these three, a plan's checks are run. */
  shell: ShellKit["shell"];
  openPage: Tool;
  screenshot: Tool;
  /** MCP servers and tools that could not be had. */
  problems: string[];
}

function named({ tools }: Kit, name: string): Tool {
  const found = tools.find((tool) => tool.name === name);
  if (!found) throw new Error(`The tool ${name} is missing. Install Code Compa again.`);
  return found;
}

export async function openToolbox(site: Site, settings: Settings, servers: McpServer[]): Promise<Toolbox> {
  const shell = shellKit(site, settings);
  const browser = browserKit(site);
  const mcp = await mcpKit(site, servers);
  const kits: Kit[] = [fileKit(site), searchKit(site), gitKit(site, shell), shell, browser, mcp];
  return {
    tools: kits.flatMap(({ tools }) => tools),
    shell: shell.shell,
    openPage: named(browser, "browser_open"),
    screenshot: named(browser, "browser_screenshot"),
    problems: mcp.problems,
    async close() {
      await Promise.allSettled(kits.map(async (kit) => kit.close?.()));
    },
  };
}
