import { diskTool } from "../files/failure.ts";
import type { Kit, Site } from "../tool.ts";
import { grep } from "./grep.ts";
import type { Index } from "./index.ts";
import { repoMap, search } from "./indexed.ts";

export function searchKit(site: Site): Kit {
  let opened: Promise<Index> | undefined;
  const index = (): Promise<Index> => {
    opened ??= import("./index.ts").then(({ Index }) => new Index(site));
    return opened;
  };
  return {
    tools: [diskTool(grep(site)), diskTool(search(site, index)), diskTool(repoMap(site, index))],
    close: async () => (await opened)?.close(),
  };
}
