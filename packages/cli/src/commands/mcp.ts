import { dirname, join } from "node:path";
import { loadBundle } from "../bin/load-bundle.ts";
import type { Context } from "../context.ts";
import type * as Server from "../mcp/main.ts";

export function mcp({ home, installation }: Context, waitSeconds: number): Promise<void> {
  const server = loadBundle<typeof Server>(join(dirname(installation.bin), "mcp"));
  return server.serveMcp(home, installation.version, waitSeconds);
}
