import { gitTool } from "../files/failure.ts";
import type { ShellKit } from "../shell/kit.ts";
import type { Kit, Site } from "../tool.ts";
import { gitCommit } from "./commit.ts";
import { gitDiff } from "./diff.ts";
import { gitLog } from "./log.ts";
import { gitStatus } from "./status.ts";

export function gitKit(site: Site, shell: ShellKit): Kit {
  return {
    tools: [gitTool(gitStatus(site)), gitTool(gitDiff(site)), gitTool(gitLog(site)), gitTool(gitCommit(site, shell))],
  };
}
