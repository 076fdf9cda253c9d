// The listeners that each page, frame and worker gets before its first script. They are Chrome's, so a page cannot remove them.
import type { Protocol } from "puppeteer-core";
import type { CDPSession } from "puppeteer-core/internal/api/CDPSession.js";
import { hostOf } from "./address.ts";
import type { Hosts } from "./hosts.ts";
import type { Log } from "./log.ts";

const MAX_FOLLOWED = 2000;
const MAX_ADDRESS = 200;
/** These may stay open for as long as the page does. */
const ENDLESS = new Set(["EventSource", "Media", "Ping"]);
/** Chrome's own lines from other sources repeat what the listeners tell. */
const LOG_SOURCES = new Set(["security", "javascript", "other"]);

function textOf({ value, description, preview, type, subtype }: Protocol.Runtime.RemoteObject): string {
  if (!preview || subtype === "error") return description ?? String(value === undefined ? type : value);
  return `{${preview.properties.map((property) => `${property.name}: ${property.value}`).join(", ")}}`;
}

function placeOf(frame: { url?: string; lineNumber: number } | undefined): string {
  return frame?.url ? ` at ${frame.url.slice(0, MAX_ADDRESS)}:${frame.lineNumber + 1}` : "";
}

export class Listeners {
  /** By id. A worker's script starts to load in its page's session, and ends in its own. */
  readonly #requests = new Map<string, { words: string; host: string; isAwaited: boolean }>();
  /** When a request last started or ended. */
  activeAt = 0;

  constructor(
    private readonly hosts: Hosts,
    private readonly errors: Log,
    private readonly notes: Log,
  ) {}

  get isFetching(): boolean {
    return [...this.#requests.values()].some(({ isAwaited }) => isAwaited);
  }

  /** So that one long poll does not slow every later call. */
  stopAwaiting(): void {
    for (const request of this.#requests.values()) request.isAwaited = false;
  }

  install(session: CDPSession): Promise<unknown>[] {
    this.#listenToScripts(session);
    this.#listenToNetwork(session);
    return [
      session.send("Runtime.enable"),
      session.send("Log.enable"),
      // A file that was just edited must not come from the cache.
      session.send("Network.setCacheDisabled", { cacheDisabled: true }),
      session.send("Network.enable", { maxPostDataSize: 1024 }),
    ];
  }

  #listenToScripts(session: CDPSession): void {
    session.on("Runtime.consoleAPICalled", ({ type, args, stackTrace }) => {
      if (type !== "error" && type !== "assert") return;
      this.errors.add(`console.${type}: ${args.map(textOf).join(" ")}${placeOf(stackTrace?.callFrames[0])}`);
    });
    session.on("Runtime.exceptionThrown", ({ exceptionDetails: details }) => {
      const thrown = details.exception ? textOf(details.exception) : "";
      this.errors.add(`${details.text} ${thrown}${/\n\s+at /.test(thrown) ? "" : placeOf(details)}`);
    });
    session.on("Log.entryAdded", ({ entry }) => {
      if (entry.level === "error" && LOG_SOURCES.has(entry.source)) this.errors.add(entry.text);
    });
  }

  #listenToNetwork(session: CDPSession): void {
    session.on("Network.requestWillBeSent", ({ requestId, request, type = "Other" }) => {
      // Chrome asks for the icon by itself.
      if (type === "Other" && request.url.endsWith("/favicon.ico")) return;
      this.#follow(requestId, request.method, request.url, !ENDLESS.has(type));
    });
    session.on("Network.responseReceived", ({ requestId, response: { status, statusText } }) => {
      if (status >= 400) this.#end(requestId, `${status} ${statusText}`);
    });
    session.on("Network.loadingFinished", ({ requestId }) => this.#end(requestId));
    session.on("Network.loadingFailed", ({ requestId, canceled, errorText, blockedReason }) => {
      this.#end(requestId, canceled ? undefined : errorText || `blocked (${blockedReason})`);
    });
    session.on("Network.webSocketCreated", ({ requestId, url }) => {
      this.#follow(requestId, "WebSocket", url, true);
      // The proxy holds its connection until the verdict.
      void this.hosts.admit(url);
    });
    session.on("Network.webSocketHandshakeResponseReceived", ({ requestId, response: { status } }) => {
      this.#end(requestId, status >= 400 ? String(status) : undefined);
    });
    session.on("Network.webSocketFrameError", ({ requestId, errorMessage }) => this.#end(requestId, errorMessage));
    session.on("Network.webSocketClosed", ({ requestId }) => this.#end(requestId));
  }

  #follow(id: string, method: string, url: string, isAwaited: boolean): void {
    const [oldest] = this.#requests.keys();
    if (oldest && this.#requests.size >= MAX_FOLLOWED) this.#requests.delete(oldest);
    const host = URL.canParse(url) ? hostOf(new URL(url)) : "";
    this.#requests.set(id, { words: `${method} ${url.slice(0, MAX_ADDRESS)}`, host, isAwaited });
    this.activeAt = performance.now();
  }

  #end(id: string, failure?: string): void {
    const request = this.#requests.get(id);
    if (!request) return;
    this.#requests.delete(id);
    this.activeAt = performance.now();
    if (failure === undefined) return;
    // What the person refused is no fault of the page's.
    if (request.host && !this.hosts.verdictOn(request.host)) this.notes.add(`Not allowed: ${request.words}`);
    else this.errors.add(`${request.words} failed: ${failure.replace("SOCKS_CONNECTION_FAILED", "CONNECTION_FAILED")}`);
  }
}
