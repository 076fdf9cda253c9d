import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type RequestOptions, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Connection, type ConnectionView, type Pairing, pair, parseOffer, type Runtime } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { findHome, type Home } from "@compa/local/home";
import { callOnce } from "@compa/local/socket/call";

const ROOT = join(import.meta.dirname, "..");

export interface Server {
  child: ChildProcess;
  port: number;
}

export function post(options: RequestOptions, body = ""): Promise<void> {
  return new Promise((resolve, reject) => {
    request({ ...options, method: "POST" }, (response) => response.resume().on("end", resolve))
      .on("error", reject)
      .end(body);
  });
}

export async function stop({ child }: Server): Promise<void> {
  child.kill();
  await once(child, "exit");
}

/** The package as a user gets it, installed in a scratch folder, and the floor's server beside it. */
export class Rig {
  // Not in the temp folder, which may be in memory: the journal has to be on a disk.
  readonly folder: string = mkdtempSync(join(ROOT, "node_modules/.bench-"));
  readonly prefix: string = join(this.folder, "prefix");
  readonly home: Home = findHome(join(this.folder, "home"));
  readonly floorSocket: string = join(this.folder, "floor.sock");
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.folder,
    COMPA_HOME: this.home.dir,
    COMPA_HEADLESS: "1",
  };
  readonly compa: string = join(this.prefix, "bin/compa");
  readonly #children: ChildProcess[] = [];

  install(): void {
    const packed = join(this.folder, "packed");
    mkdirSync(packed);
    const npm = (...args: string[]) => execFileSync("npm", [...args, "--loglevel=error"], { cwd: ROOT });
    npm("pack", "--pack-destination", packed);
    npm("install", "--global", "--prefix", this.prefix, ...readdirSync(packed).map((name) => join(packed, name)));
    // Otherwise the first rows share the disk with the writing of the install.
    execFileSync("sync");
  }

  startBridge(): Promise<Server> {
    return this.#serve(this.compa, "bridge", "--port", "0");
  }

  startRelay(...args: string[]): Promise<Server> {
    return this.#serve(this.compa, "relay", "--port", "0", "--listen", "127.0.0.1", ...args);
  }

  startFloor(): Promise<Server> {
    rmSync(this.floorSocket, { force: true });
    return this.#serve(join(import.meta.dirname, "floor-server.cjs"), this.floorSocket, join(this.folder, "floor.log"));
  }

  status(): Promise<unknown> {
    const { home } = this;
    return callOnce({
      home,
      tokenFile: home.ownerToken,
      method: "BridgeService/GetStatus",
      input: {},
      timeoutMs: 9000,
    });
  }

  offer(host: string): string {
    const args = [this.compa, "pair", "--host", host, "--json"];
    return JSON.parse(execFileSync(process.execPath, args, { env: this.env, encoding: "utf8" })).url;
  }

  /** A paired device that allows every card as soon as it has it. */
  async allowEverything(paired?: Pairing, runtime: Runtime = nodeRuntime): Promise<Connection> {
    const pairing = paired ?? (await pair(parseOffer(this.offer("127.0.0.1")), "Benchmark", runtime));
    const answered = new WeakSet<object>();
    return new Promise((resolve) => {
      const connection = new Connection(pairing, runtime, ({ link, inbox }: ConnectionView) => {
        if (link.kind === "online") resolve(connection);
        for (const card of inbox.pending.filter((pending) => !answered.has(pending))) {
          answered.add(card);
          connection.answer(card, { optionId: "allow" }).catch(() => {});
        }
      });
    });
  }

  remove(): void {
    for (const child of this.#children) child.kill("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async #serve(...args: string[]): Promise<Server> {
    const child = spawn(process.execPath, args, { env: this.env, stdio: ["ignore", "pipe", "inherit"] });
    this.#children.push(child);
    for await (const line of createInterface(child.stdout)) return { child, port: Number(line) };
    throw new Error(`${args.join(" ")} printed no port.`);
  }
}
