import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { WorkspaceService } from "@compa/proto/workspace";
import { Code } from "@connectrpc/connect";
import { writeFiles } from "../../local/test/write-files.ts";
import { pairPhone } from "./devices-rig.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

/** The name of the code that a call fails with, or "ok". */
export function outcome(call) {
  return call.then(
    () => "ok",
    (error) => Code[error.code] ?? error,
  );
}

/** A bridge, a workspace that a session ran in, and a phone. `call` goes through the tunnel, about that workspace. */
export async function workspaceRig(files = {}) {
  const bridge = await startTestBridge();
  const base = realpathSync(scratchFolder());
  const workspace = join(base, "shop");
  const at = (name) => join(workspace, name);
  const write = (more) => writeFiles(workspace, more);
  const ranIn = async (cwd) => {
    bridge.advance(10);
    await (await bridge.hook({ session_id: randomUUID(), cwd, hook_event_name: "Stop" })).output;
  };
  async function device(terms = {}) {
    const { connection } = await pairPhone(bridge, terms);
    return (name, input = {}, signal = undefined) =>
      connection.call(WorkspaceService.method[name], { workspace, ...input }, "bulk", signal);
  }
  mkdirSync(workspace);
  write(files);
  await ranIn(workspace);
  return {
    bridge,
    base,
    workspace,
    at,
    write,
    ranIn,
    device,
    call: await device(),
    read: (name) => readFileSync(at(name)),
  };
}
