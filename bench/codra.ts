import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream, type SessionUpdate } from "@agentclientprotocol/sdk";
import { scriptedServer } from "../e2e/support/model-script.mjs";
import type { Rig } from "./rig.ts";

interface Heard {
  at: number;
  update: SessionUpdate;
}

interface Codra {
  /** One turn, in which an instant model plays `steps`. Gives the agent's updates, each with when it came. */
  play(steps: object[]): Promise<Heard[]>;
  stop(): Promise<void>;
}

/** The installed package's agent, with a session in `workspace`. An `own` model takes the scripted one's place. */
export async function startCodra(rig: Pick<Rig, "compa" | "env">, workspace: string, own?: Server): Promise<Codra> {
  const script: object[] = [];
  const model = own ?? scriptedServer(script, () => {});
  await once(model.listen(0, "127.0.0.1"), "listening");
  const env = { ...rig.env, CODRA_BASE_URL: `http://127.0.0.1:${(model.address() as AddressInfo).port}` };
  const child = spawn(process.execPath, [rig.compa, "agent", "--acp"], { env, stdio: ["pipe", "pipe", "inherit"] });
  const heard: Heard[] = [];
  const { agent } = client({ name: "bench" })
    .onNotification("session/update", ({ params }) => void heard.push({ at: performance.now(), update: params.update }))
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>));
  await agent.request("initialize", { protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await agent.request("session/new", { cwd: workspace, mcpServers: [] });
  return {
    async play(steps) {
      script.push(...steps);
      await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "Look" }] });
      return heard.splice(0);
    },
    async stop() {
      child.stdin.end();
      await once(child, "exit");
      model.close().closeAllConnections();
    },
  };
}
