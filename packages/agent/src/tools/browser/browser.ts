// A session's browser. It starts Chrome at the first page, and again after one is lost.
import { ProtocolError } from "puppeteer-core/internal/common/Errors.js";
import { type Picture, type Running, type Site, ToolError } from "../tool.ts";
import { hostOf } from "./address.ts";
import { findChrome } from "./find-chrome.ts";
import { Hosts } from "./hosts.ts";
import { click, type Described, describe, type Outline, outlineOf, screenshot, type } from "./page.ts";
import { startProxy } from "./proxy.ts";
import { type Tab, VIEWPORTS } from "./tabs.ts";
import { type Caller, Visit } from "./visit.ts";

const START_MS = 60_000;
const LOOKS = 3;

export interface Limits {
  /** How long a call waits for the page. */
  patienceMs: number;
}

/** The page after a call, and what happened on it since the call before. */
export interface Report {
  url: string;
  title: string;
  lines: string[];
  /** Where a snapshot goes on, if this one was cut. */
  nextLine?: number;
  errors: string[];
  notes: string[];
  picture?: Picture;
}

export class Browser {
  readonly #hosts = new Hosts();
  #visit: Visit | undefined;
  /** It only grows, so a reference from one page never means an element of another. */
  #nextRef = 1;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(
    private readonly site: Site,
    private readonly limits: Limits,
  ) {}

  /** The gate has let this address through, which allows its host. */
  open(url: URL, viewport: keyof typeof VIEWPORTS, running: Running): Promise<Report> {
    return this.#inTurn(async () => {
      if (!this.#visit || this.#visit.lost) await this.#start(running.signal);
      this.#hosts.dropQuestions();
      this.#hosts.decide(hostOf(url), true);
      return this.#watched(running, async (visit) => {
        const { tabs } = visit;
        tabs.viewport = VIEWPORTS[viewport];
        const { session } = await tabs.fresh();
        const { errorText, isDownload } = await session.send("Page.navigate", { url: url.href });
        const report = await this.#look(visit);
        if (!errorText) return report;
        const why = isDownload ? "it is a download" : errorText;
        const advice = errorText.includes("REFUSED") ? ["Nothing listens there. Start the server first."] : [];
        throw new ToolError(
          [`${url.href} did not open: ${why}.`, ...advice, ...report.errors, ...report.notes].join("\n"),
        );
      });
    });
  }

  describe(ref: string, signal: AbortSignal): Promise<Described> {
    return this.#call({ signal }, (visit) => describe(tabOf(visit), ref));
  }

  click(shown: Described, acceptDialog: boolean, running: Running): Promise<Report> {
    return this.#act(running, acceptDialog, (tab) => click(tab, shown));
  }

  type(shown: Described, given: { text: string; submit?: boolean; acceptDialog?: boolean }, running: Running) {
    return this.#act(running, given.acceptDialog ?? false, (tab) =>
      type(tab, shown, given.text, given.submit ?? false),
    );
  }

  snapshot(fromLine: number, running: Running): Promise<Report> {
    return this.#call(running, (visit) => this.#look(visit, fromLine));
  }

  screenshot(fullPage: boolean, running: Running): Promise<Report> {
    return this.#call(running, async (visit) => {
      const { url, title } = await this.#outline(visit, Number.MAX_SAFE_INTEGER);
      const picture = await screenshot(tabOf(visit), fullPage);
      return { url, title, lines: [], picture, errors: visit.tabs.errors.take(), notes: visit.tabs.notes.take() };
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#visit?.end("The session has ended.");
  }

  async #start(signal: AbortSignal): Promise<void> {
    await this.#visit?.end("");
    const program = findChrome(this.site);
    const proxy = await startProxy(this.#hosts);
    try {
      if (this.#isClosed) throw new ToolError("The session has ended.");
      this.#visit = new Visit(program, this.site, this.#hosts, proxy);
    } catch (error) {
      proxy.close();
      throw error;
    }
    const visit = this.#visit;
    // A Chrome that did not take all of the set-up must not be used.
    const ready = visit.tabs.start().catch((error: unknown) => {
      if (!(error instanceof ProtocolError) || error.originalMessage)
        void visit.end(`${program} cannot be driven: ${error}`);
    });
    await visit.watch(ready, { signal }, START_MS);
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  #call<Result>(caller: Caller, work: (visit: Visit) => Promise<Result>): Promise<Result> {
    return this.#inTurn(() => this.#watched(caller, work));
  }

  async #watched<Result>(caller: Caller, work: (visit: Visit) => Promise<Result>): Promise<Result> {
    caller.signal.throwIfAborted();
    const visit = this.#visit;
    if (!visit || visit.lost) throw new ToolError(`${visit?.lost ?? ""} No page is open. Call browser_open.`.trim());
    visit.tabs.listeners.stopAwaiting();
    return visit.watch(work(visit), caller, this.limits.patienceMs).catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) throw error;
      throw new ToolError(
        `Chrome could not finish that (${error.originalMessage || error.message}). Take a new snapshot.`,
      );
    });
  }

  #act(running: Running, acceptDialog: boolean, act: (tab: Tab) => Promise<void>): Promise<Report> {
    return this.#call(running, async (visit) => {
      visit.tabs.acceptsDialogs = acceptDialog;
      try {
        await act(tabOf(visit));
        return await this.#look(visit);
      } finally {
        visit.tabs.acceptsDialogs = false;
      }
    });
  }

  /** A page that goes elsewhere while it is read is read again. */
  async #outline(visit: Visit, from: number): Promise<Outline> {
    for (let look = 1; ; look++) {
      await visit.settle();
      try {
        const outline = await outlineOf(tabOf(visit), from, this.#nextRef);
        this.#nextRef = outline.nextRef;
        return outline;
      } catch (error) {
        if (look === LOOKS || !(error instanceof ProtocolError)) throw error;
      }
    }
  }

  async #look(visit: Visit, from = 0): Promise<Report> {
    const { url, title, lines, isCut } = await this.#outline(visit, from);
    const { errors, notes } = visit.tabs;
    const nextLine = isCut ? from + lines.length : undefined;
    return { url, title, lines, nextLine, errors: errors.take(), notes: notes.take() };
  }
}

function tabOf({ tabs: { current } }: Visit): Tab {
  if (!current) throw new ToolError("The page has closed itself. Call browser_open.");
  return current;
}
