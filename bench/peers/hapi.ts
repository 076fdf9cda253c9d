// HAPI, through its own REST and event API. Its binary is run directly, which spares it two Node wrappers.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { kilobytesLoaded } from "../footprint.ts";
import { AGENT, type Contender, until, type Watched } from "./contender.ts";

export const HAPI = { name: "@twsxtd/hapi", version: "0.30.7" };

/** Nothing else listens in the namespace. */
const PORT = 3006;

export class Hapi implements Contender {
  readonly prefix: string;
  readonly #home: string;
  readonly #secret = randomBytes(24).toString("base64url");
  readonly #agent = new Agent({ keepAlive: true });
  #children: ChildProcess[] = [];
  #token = "";
  #machine = "";

  constructor(prefix: string, home: string) {
    this.prefix = prefix;
    this.#home = home;
  }

  async start(): Promise<void> {
    this.#run("hub", "--no-relay");
    const login = () => this.#call<{ token: string }>("/auth", { accessToken: this.#secret });
    this.#token = (await until("HAPI's hub", login)).token;
  }

  async getReady(): Promise<ChildProcess[]> {
    this.#run("runner", "start-sync");
    const list = () => this.#call<{ machines: { id: string; active: boolean }[] }>("/machines");
    const active = async () => (await list()).machines.find(({ active }) => active)?.id;
    this.#machine = await until("HAPI's runner", active, 100);
    return this.#children;
  }

  firstLoadKilobytes(): Promise<number> {
    return kilobytesLoaded(PORT, this.#home, async (page, host) => {
      const listed = page.waitForResponse((response) => response.url().endsWith("/api/sessions") && response.ok());
      await page.goto(`http://${host}/?token=${this.#secret}`);
      await listed;
    });
  }

  async openSession(directory: string): Promise<Watched> {
    const spawned = () =>
      this.#call<{ sessionId?: string }>(`/machines/${this.#machine}/spawn`, { directory, agent: "dsh" });
    const id = await until("a session in HAPI", async () => (await spawned()).sessionId, 200);
    const response = await this.#send(`/events?sessionId=${id}`);
    const events = createInterface(response).on("error", () => {});
    const answered = new Set<string>();
    events.on("line", (line) => {
      if (!line.startsWith("data: ")) return;
      for (const key of Object.keys(JSON.parse(line.slice(6)).data?.agentState?.value?.requests ?? {})) {
        if (!answered.has(key)) void this.#call(`/sessions/${id}/permissions/${key}/approve`, { decision: "approved" });
        answered.add(key);
      }
    });
    const prompt = (text: string) => this.#call<void>(`/sessions/${id}/messages`, { text });
    const sees = (start: string) =>
      new Promise<void>((resolve) => events.on("line", (line) => line.includes(`"${start}`) && resolve()));
    // One empty turn, as in ours, so that the agent is running.
    await Promise.all([sees('ready"'), until("HAPI's agent", () => prompt("0").then(() => true), 100)]);
    return {
      prompt,
      sees,
      end: async () => {
        await this.#call(`/sessions/${id}/archive`, {});
        response.destroy();
      },
    };
  }

  /** A clean stop, as ours gets: after a kill, its next start is slower. */
  async stop(): Promise<void> {
    await Promise.all(this.#children.map((child) => child.kill() && once(child, "exit")));
    this.#children = [];
  }

  #run(...args: string[]): void {
    const binary = `${HAPI.name}/node_modules/${HAPI.name}-${process.platform}-${process.arch}/bin/hapi`;
    const env = {
      ...{ PATH: process.env.PATH, HOME: this.#home, CLI_API_TOKEN: this.#secret },
      ...{ HAPI_LISTEN_HOST: "127.0.0.1", HAPI_LISTEN_PORT: `${PORT}`, HAPI_API_URL: `http://127.0.0.1:${PORT}` },
      ...{ HAPI_ANDROID_PUSH: "off", HAPI_IOS_PUSH: "off" },
      ...{ HAPI_DSH_ACP_COMMAND: AGENT[0], HAPI_DSH_ACP_ARGS_JSON: JSON.stringify(AGENT.slice(1)) },
    };
    this.#children.push(spawn(join(this.prefix, "lib/node_modules", binary), args, { env, stdio: "ignore" }));
  }

  async #send(path: string, body?: object): Promise<IncomingMessage> {
    const headers = { authorization: `Bearer ${this.#token}`, "content-type": "application/json" };
    const options = { method: body ? "POST" : "GET", headers, agent: this.#agent };
    const sending = request(`http://127.0.0.1:${PORT}/api${path}`, options).end(body && JSON.stringify(body));
    return (await once(sending, "response"))[0];
  }

  async #call<Reply>(path: string, body?: object): Promise<Reply> {
    const response = await this.#send(path, body);
    const reply = await json(response);
    if (response.statusCode !== 200) throw new Error(`HAPI refused ${path}: ${JSON.stringify(reply)}`);
    return reply as Reply;
  }
}
