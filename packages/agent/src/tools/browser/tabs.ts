// Takes charge of every tab, frame and worker of one Chrome before it runs, and answers what would wait for a person.
import type { Protocol } from "puppeteer-core";
import type { CDPSession } from "puppeteer-core/internal/api/CDPSession.js";
import type { Connection } from "puppeteer-core/internal/cdp/Connection.js";
import type { Hosts } from "./hosts.ts";
import { Listeners } from "./listeners.ts";
import { Log } from "./log.ts";

const MAX_TABS = 8;
const ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
const QUIET_MS = 150;

export const VIEWPORTS = {
  desktop: { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false },
  phone: { width: 390, height: 844, deviceScaleFactor: 1, mobile: true },
};

export interface Tab {
  /** Also that of its main frame. */
  id: string;
  session: CDPSession;
  isLoading: boolean;
  /** Its renderer has taken the set-up. */
  ready?: Promise<unknown>;
}

/** For a command to something that may have gone, or that does not know it. */
const regardless = (...commands: Promise<unknown>[]) => void Promise.allSettled(commands);

export class Tabs {
  readonly errors = new Log();
  readonly notes = new Log();
  readonly listeners: Listeners;
  /** Whether confirm() and prompt() get OK, as they do only for a call whose card said so. */
  acceptsDialogs = false;
  viewport = VIEWPORTS.desktop;
  #tabs: Tab[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly hosts: Hosts,
    private readonly onLost: (why: string) => void,
  ) {
    this.listeners = new Listeners(hosts, this.errors, this.notes);
  }

  /** The newest, so a popup is followed until it closes. */
  get current(): Tab | undefined {
    return this.#tabs.at(-1);
  }

  isQuietSince(time: number): boolean {
    const idleMs = performance.now() - Math.max(time, this.listeners.activeAt);
    return !this.current?.isLoading && !this.listeners.isFetching && idleMs >= QUIET_MS;
  }

  async start(): Promise<void> {
    const { connection } = this;
    connection.on("Target.attachedToTarget", (event) => this.#adopt(event));
    connection.on("Target.detachedFromTarget", ({ sessionId }) => {
      this.#tabs = this.#tabs.filter(({ session }) => session.id() !== sessionId);
    });
    // A paused request waits for as long as the person takes, which one at the proxy would not.
    connection.on("Fetch.requestPaused", async ({ requestId, request }) => {
      if (await this.hosts.admit(request.url)) regardless(connection.send("Fetch.continueRequest", { requestId }));
      else regardless(connection.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" }));
    });
    connection.on("Fetch.authRequired", ({ requestId }) => {
      const authChallengeResponse = { response: "CancelAuth" } as const;
      regardless(connection.send("Fetch.continueWithAuth", { requestId, authChallengeResponse }));
    });
    connection.on("Browser.downloadWillBegin", ({ suggestedFilename }) => {
      this.notes.add(`A download was refused: ${suggestedFilename}`);
    });
    const patterns = ["http:*", "https:*", "file:*"].map((urlPattern) => ({ urlPattern }));
    await Promise.all([
      connection.send("Fetch.enable", { patterns, handleAuthRequests: true }),
      connection.send("Browser.setDownloadBehavior", { behavior: "deny", eventsEnabled: true }),
      connection.send("Target.setAutoAttach", ATTACH),
    ]);
  }

  /** The first tab, alone and blank, so that a page loads anew even if only its fragment differs. Storage is kept. */
  async fresh(): Promise<Tab> {
    for (const popup of this.#tabs.splice(1)) this.#close(popup.id);
    if (this.current) await this.current.session.send("Page.navigate", { url: "about:blank" });
    else await this.connection.send("Target.createTarget", { url: "about:blank" });
    const tab = this.current;
    if (!tab) throw new Error("Chrome opened no tab.");
    // Chromium 156's renderer often crashes if its first page comes sooner.
    await tab.ready;
    await tab.session.send("Emulation.setDeviceMetricsOverride", this.viewport);
    for (const log of [this.errors, this.notes]) log.take();
    return tab;
  }

  #close(targetId: string): void {
    regardless(this.connection.send("Target.closeTarget", { targetId }));
  }

  #adopt({ sessionId, targetInfo: { type, subtype, targetId } }: Protocol.Target.AttachedToTargetEvent): void {
    const session = this.connection.session(sessionId);
    if (!session) return;
    const tab: Tab | undefined = type === "page" && !subtype ? { id: targetId, session, isLoading: false } : undefined;
    if (tab) this.#addTab(tab);
    if (tab || type === "iframe") this.#answerDialogs(session);
    if (tab || type === "iframe" || type.endsWith("worker")) {
      session.on("Target.attachedToTarget", (event) => this.#adopt(event));
      // The connection itself is told of service workers.
      const filter = [{ type: "service_worker", exclude: true }, {}];
      const commands = [
        ...this.listeners.install(session),
        session.send("Target.setAutoAttach", { ...ATTACH, filter }),
      ];
      const ready = Promise.allSettled(commands);
      if (tab) tab.ready = ready;
    }
    // Commands are taken in order, and a waiting worker answers some of those above only once it runs.
    regardless(session.send("Runtime.runIfWaitingForDebugger"));
    if (tab && this.#tabs.length > MAX_TABS) this.#close(targetId);
  }

  #addTab(tab: Tab): void {
    const { session } = tab;
    if (this.#tabs.push(tab) > 1) this.notes.add("The page opened a new tab. The tools work on it until it closes.");
    const setLoading = (isLoading: boolean) => (event: { frameId: string }) => {
      if (event.frameId === tab.id) tab.isLoading = isLoading;
      this.listeners.activeAt = performance.now();
    };
    session.on("Page.frameStartedLoading", setLoading(true));
    session.on("Page.frameStoppedLoading", setLoading(false));
    session.on("Page.frameNavigated", ({ frame: { unreachableUrl: url } }) => {
      if (url && !url.startsWith("http")) this.notes.add(`Only web pages open here, so this was blocked: ${url}`);
    });
    session.on("Inspector.targetCrashed", () => this.onLost("The page crashed."));
    regardless(
      session.send("Emulation.setDeviceMetricsOverride", this.viewport),
      session.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
    );
  }

  #answerDialogs(session: CDPSession): void {
    session.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt }) => {
      const isQuestion = type === "confirm" || type === "prompt";
      const accept = !isQuestion || this.acceptsDialogs;
      const outcome = accept ? "accepted" : "dismissed (acceptDialog would accept it)";
      if (type !== "beforeunload") this.notes.add(`The page's ${type} dialog was ${outcome}: ${message}`);
      regardless(session.send("Page.handleJavaScriptDialog", { accept, promptText: defaultPrompt }));
    });
    session.on("Page.fileChooserOpened", () => this.notes.add("The page asked for a file. None can be chosen."));
    regardless(session.send("Page.enable"), session.send("Page.setInterceptFileChooserDialog", { enabled: true }));
  }
}
