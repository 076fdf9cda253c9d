import type { RequestListener } from "node:http";
import type { Server } from "node:https";
import { fromJsonString, toJsonString } from "@bufbuild/protobuf";
import { type Https, HttpsSchema, HttpsService } from "@compa/proto/https";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Devices } from "../devices/index.ts";
import type { Settings } from "../journal/settings.ts";
import type { Log } from "../log.ts";
import type { Api } from "../server/api.ts";
import type { SecureFront } from "../server/tcp-gate.ts";
import { listenWithTls } from "./tls-server.ts";

const ORIGIN = /^https:\/\/[\w.-]{1,200}(:\d{1,5})?$/;

interface Parts {
  api: Api;
  settings: Settings;
  log: Log;
  devices: Pick<Devices, "setHttpsOrigin">;
  listener: { readonly port: number };
  handler: RequestListener;
  /** Tells the TCP gate what it is served as. */
  setFront(front: SecureFront | undefined): void;
  signal: AbortSignal;
}

/** HTTPS on the direct route: with the owner's certificate, or behind `tailscale serve`. */
class TlsRoute {
  readonly #parts: Parts;
  #server: Server | undefined;
  https: Https | undefined;
  problem = "";

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.signal.addEventListener("abort", () => this.#stop());
  }

  /** A failure must not keep the bridge from starting, so it is only reported. */
  async resume(): Promise<void> {
    try {
      const saved = this.#parts.settings.get("https");
      this.https = saved ? fromJsonString(HttpsSchema, saved) : undefined;
      await this.#start(this.https);
    } catch (error) {
      this.problem = ConnectError.from(error).rawMessage;
      this.#parts.log.warn(`HTTPS is not working. ${this.problem}`);
    }
  }

  async change(https: Https | undefined): Promise<void> {
    try {
      await this.#start(https);
      this.#parts.settings.set("https", https ? toJsonString(HttpsSchema, https) : "");
      this.https = https;
    } catch (error) {
      await this.resume();
      throw error;
    }
  }

  async #start(https: Https | undefined): Promise<void> {
    const { devices, listener, handler, log, setFront, signal } = this.#parts;
    this.#stop();
    this.problem = "";
    devices.setHttpsOrigin(undefined);
    if (!https) return;
    const { kind } = https;
    if (!ORIGIN.test(https.origin) || !URL.canParse(https.origin) || https.origin.endsWith(":0") || !kind.case) {
      const example = '"--host desk.example" or "--host desk.example:8443"';
      throw new ConnectError(`That is not a host that a phone could open. Give ${example}.`, Code.InvalidArgument);
    }
    const url = new URL(https.origin);
    if (kind.case === "files") this.#server = await listenWithTls(url, kind.value, handler, log);
    else if (kind.value !== listener.port) {
      const moved = `Tailscale forwards to port ${kind.value}, but the bridge is on ${listener.port}.`;
      throw new ConnectError(`${moved} Run "compa remote tailscale" again.`, Code.FailedPrecondition);
    }
    if (signal.aborted) return this.#stop();
    setFront({ hostname: url.hostname, proxied: kind.case === "tailscalePort" });
    devices.setHttpsOrigin(url.origin);
  }

  #stop(): void {
    this.#server?.close().closeAllConnections();
    this.#server = undefined;
    this.#parts.setFront(undefined);
  }
}

/** Starts what was saved, and registers HttpsService. */
export async function serveHttps(parts: Parts): Promise<void> {
  const route = new TlsRoute(parts);
  await route.resume();
  let changing: Promise<unknown> = Promise.resolve();
  parts.api.add(HttpsService, {
    getHttps: () => ({ https: route.https, problem: route.problem }),
    async setHttps({ https }) {
      const change = changing.then(() => route.change(https));
      changing = change.catch(() => {});
      await change;
      return {};
    },
  });
}
