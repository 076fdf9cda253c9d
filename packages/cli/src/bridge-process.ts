import { runBridge } from "@compa/bridge/main";
import type { Installation } from "./installation.ts";

/** `compa bridge`. */
export async function serve({ version, webRoot }: Installation, port?: number): Promise<void> {
  await runBridge({ port, version, webRoot });
}
