// Codra with its real tools, a scripted model server, and the ACP SDK's own client as the person.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable, Writable } from "node:stream";
import {
  type ClientCapabilities,
  type ContentBlock,
  type CreateElicitationRequest,
  type CreateElicitationResponse,
  client,
  ndJsonStream,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
  type Stream,
} from "@agentclientprotocol/sdk";
import { NOTE_KEY, PHASE_KEY } from "@compa/local/contracts/acp-meta";
import { onTestFinished } from "vitest";
import { serve } from "../src/acp/server.ts";
import { startModelServer } from "./model-server.ts";

export const KEY = "a-made-up-key-0123456789";

export const ALLOW: RequestPermissionResponse = { outcome: { outcome: "selected", optionId: "allow" } };

export function deny(note?: string): RequestPermissionResponse {
  return { outcome: { outcome: "selected", optionId: "deny" }, _meta: { [NOTE_KEY]: note } };
}

export const call = (tool: string, input: unknown = {}) => ({ tool, input });
export const write = (path: string, content: string) => call("write_file", { path, content });
export const plan = (more: object = {}) =>
  call("plan", { summary: "Change it", steps: ["Edit"], files: ["a.txt"], checks: [], ...more });

export type Scene = Awaited<ReturnType<typeof scene>>;

/** A scratch home with a workspace in it. */
export async function scene(script: object[], files: Record<string, string | Buffer> = {}, settings: object = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "codra-")));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const workspace = join(home, "project");
  const all = { "a.txt": "one\n", "../.compa/codra.json": JSON.stringify(settings), ...files };
  for (const [name, content] of Object.entries(all)) {
    mkdirSync(dirname(join(workspace, name)), { recursive: true });
    writeFileSync(join(workspace, name), content);
  }
  const model = await startModelServer(script);
  const env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: home,
    COMPA_HOME: join(home, ".compa"),
    CODRA_BASE_URL: model.url,
    CODRA_API_KEY: KEY,
  };
  const messages = () => (model.requests.at(-1)?.body.messages ?? []) as { role: string; content: unknown }[];
  return {
    home,
    workspace,
    model,
    env,
    read: (name: string) => readFileSync(join(workspace, name), "utf8"),
    messages,
    /** All that the model was last sent. */
    heard: () => JSON.stringify(messages()),
    results: () => messages().flatMap(({ role, content }) => (role === "tool" ? [String(content)] : [])),
  };
}

export interface Manner {
  /** For all but plans. */
  answer?(request: RequestPermissionRequest): RequestPermissionResponse | Promise<RequestPermissionResponse>;
  answerPlan?(request: RequestPermissionRequest): RequestPermissionResponse;
  fill?(request: CreateElicitationRequest): CreateElicitationResponse;
}

async function attach(stream: Stream, { workspace }: Scene, manner: Manner = {}) {
  const { answer = () => ALLOW, answerPlan = () => ALLOW, fill } = manner;
  const updates: SessionUpdate[] = [];
  const asked: RequestPermissionRequest[] = [];
  const { agent } = client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", ({ params }) => {
      asked.push(params);
      return params.toolCall.kind === "switch_mode" ? answerPlan(params) : answer(params);
    })
    .onRequest("elicitation/create", ({ params }) => fill?.(params) ?? { action: "cancel" })
    .connect(stream);
  const clientCapabilities: ClientCapabilities = fill ? { elicitation: { form: {} } } : {};
  await agent.request("initialize", { protocolVersion: 1, clientCapabilities });
  const place = { cwd: workspace, mcpServers: [] };
  let sessionId: string | undefined;
  const id = async (): Promise<string> => {
    sessionId ??= (await agent.request("session/new", place)).sessionId;
    return sessionId;
  };
  return {
    agent,
    place,
    updates,
    asked,
    id,
    async load(earlier: string) {
      await agent.request("session/load", { ...place, sessionId: earlier });
      sessionId = earlier;
    },
    async prompt(given: string | ContentBlock[] = "Do it") {
      const prompt: ContentBlock[] = typeof given === "string" ? [{ type: "text", text: given }] : given;
      return (await agent.request("session/prompt", { sessionId: await id(), prompt })).stopReason;
    },
    kinds: () => asked.map(({ toolCall }) => toolCall.kind),
    phases: () => updates.flatMap((update) => update._meta?.[PHASE_KEY] ?? []),
    text: () =>
      updates
        .map((one) =>
          one.sessionUpdate === "agent_message_chunk" && one.content.type === "text" ? one.content.text : "",
        )
        .join(""),
  };
}

/** In this process, over the same bytes as on stdio. */
export async function start(where: Scene, manner?: Manner) {
  const [up, down] = [new TransformStream<Uint8Array>(), new TransformStream<Uint8Array>()];
  const served = serve(ndJsonStream(down.writable, up.readable), { version: "0.0.0", env: where.env });
  const end = (): Promise<void> => {
    served.end();
    return served.ended;
  };
  onTestFinished(end);
  return { ...(await attach(ndJsonStream(up.writable, down.readable), where, manner)), end };
}

/** The built `compa agent --acp`. */
export async function launch(where: Scene, manner?: Manner) {
  const compa = join(import.meta.dirname, "../../../dist/compa.cjs");
  const child = spawn(process.execPath, [compa, "agent", "--acp"], {
    env: where.env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const stream = ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>);
  return { ...(await attach(stream, where, manner)), child };
}
