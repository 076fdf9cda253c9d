// Seatbelt, with the library's profile. It has no network of its own: commands share this computer's loopback.
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import type { Site } from "../../tool.ts";
import { trustedPath } from "../../trusted.ts";
import { bashOf } from "../launch.ts";
import type { HostProxy } from "./proxy.ts";
import { asIfIn, type Walls } from "./walls.ts";

export async function macosWalls(site: Site, proxy: HostProxy): Promise<Walls> {
  const proxyPort = await proxy.listen({ host: "127.0.0.1", port: 0 });
  return {
    proxyPort,
    async around(script, { writable, sockets, readOnly, hidden }, proxyPassword) {
      const line = await asIfIn(site.workspace, trustedPath(site), () =>
        wrapCommandWithSandboxMacOS({
          command: script,
          binShell: bashOf(site),
          readConfig: { denyOnly: hidden, allowWithinDeny: writable },
          writeConfig: { allowOnly: [...writable, "/dev/null", "/dev/tty", "/dev/fd"], denyWithinAllow: readOnly },
          needsNetworkRestriction: true,
          httpProxyPort: proxyPort,
          proxyAuthToken: proxyPassword,
          allowLocalBinding: true,
          allowUnixSockets: [sockets],
          allowPty: true,
        }),
      );
      // The line starts with `env`, which must not be looked for in the workspace.
      return `/usr/bin/${line}`;
    },
  };
}
