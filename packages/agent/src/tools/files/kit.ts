import type { Kit, Site } from "../tool.ts";
import type { Seen } from "./change.ts";
import { diskTool } from "./failure.ts";
import { listFiles } from "./list.ts";
import { readFile } from "./read.ts";
import { editFile, writeFile } from "./write.ts";

export function fileKit(site: Site): Kit {
  const seen: Seen = new Map();
  return {
    tools: [
      diskTool(readFile(site, seen)),
      diskTool(listFiles(site)),
      diskTool(writeFile(site, seen)),
      diskTool(editFile(site, seen)),
    ],
  };
}
