// A stored home names its workspaces by their paths, in hashes too, so it is made and opened at one made-up path.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { ownerClient } from "@compa/client/node";
import { findHome, readToken } from "@compa/local/home";
import { socketAddress } from "@compa/local/socket/address";
import { RuleService } from "@compa/proto/rule";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { scriptedServer } from "../../../../e2e/support/model-script.mjs";

export const USER = "/srv/dev";
export const WORKSPACE = `${USER}/shop`;
export const MODEL_PORT = 9100;
export const home = findHome(`${USER}/.compa`);
export const run = promisify(execFile);

/** Runs a script of this folder with `folder` as /srv, and with a network, processes and a host name of its own. */
export async function onOwnComputer(folder, script, ...args) {
  const walls = `--dev-bind / / --proc /proc --unshare-net --unshare-pid --unshare-uts --hostname desk --die-with-parent`;
  const node = [process.execPath, "--import", "tsx", join(import.meta.dirname, script), ...args];
  const env = {
    PATH: "/srv/bin:/usr/bin:/bin",
    HOME: USER,
    TERM: "dumb",
    COMPA_HEADLESS: "1",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const options = { env, cwd: import.meta.dirname, timeout: 150_000 };
  return (await run("bwrap", [...walls.split(" "), "--bind", folder, "/srv", ...node], options)).stdout;
}

/** The bridge's clock starts at `time`, so that nothing in an old home has expired. */
export async function startBridge(compa, time = Date.now()) {
  const clock = `data:text/javascript,const{now}=Date,shift=${time}-now();Date.now=()=>now()+shift`;
  const child = spawn(process.execPath, ["--import", clock, compa, "bridge"], {
    cwd: USER,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const sign = (next) => (request) => {
    request.header.set("authorization", `Bearer ${readToken(home.ownerToken)}`);
    return next(request);
  };
  const local = { baseUrl: "http://localhost", nodeOptions: { socketPath: socketAddress(home) }, interceptors: [sign] };
  const rules = createClient(RuleService, createConnectTransport({ httpVersion: "1.1", ...local }));
  const owner = ownerClient(home);
  return {
    ...owner,
    rules,
    async listSessions() {
      for await (const { sessions } of owner.sessions.watchSessions({})) return sessions;
    },
    stop: () => child.kill() && exited,
  };
}

/** Returns the requests that it gets. */
export async function startModel(steps) {
  const heard = [];
  await once(scriptedServer(steps, ({ body }) => heard.push(body)).listen(MODEL_PORT, "127.0.0.1"), "listening");
  return heard;
}

/** The first truthy result. `onOwnComputer` sets the time limit. */
export async function until(look) {
  for (;;) {
    const found = await look();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
