import { runBridge } from "@compa/bridge/main";
import { findHome } from "@compa/local/home";
import { newestCopy } from "./copies.ts";
import type { Installation } from "./installation.ts";
import { pointLauncher } from "./launcher.ts";

/** `compa bridge`. */
export async function serve(installation: Installation, port?: number): Promise<void> {
  const { version, webRoot, ratingThread, sweeper } = installation;
  const ownProgram = (): string => newestCopy({ installation, home: findHome() }).bin;
  await runBridge({ port, version, webRoot, ratingThread, sweeper, ownProgram });
  await pointLauncher({ home: findHome(), installation }).catch((error: unknown) => {
    console.error(`The hooks' launcher could not be written (${error}). Run "compa doctor".`);
  });
}
