import type { Log } from "../log.ts";
import { type Desktop, inhibitorsFor, type Tool } from "./desktop-tools.ts";
import { ToolRun } from "./tool-run.ts";

const RETRY_MS = 60_000;

interface Inhibitor {
  tool: Tool;
  held?: ToolRun;
  retryAt?: number;
}

/** Holds each of the system's inhibitors for as long as that is wanted. */
export class KeepAwake {
  readonly #desktop: Desktop;
  readonly #log: Log;
  readonly #now: () => number;
  readonly #inhibitors: Inhibitor[];

  constructor(desktop: Desktop, log: Log, now: () => number) {
    this.#desktop = desktop;
    this.#log = log;
    this.#now = now;
    this.#inhibitors = inhibitorsFor(desktop).map((tool) => ({ tool }));
  }

  review(wanted: boolean): void {
    for (const inhibitor of this.#inhibitors) {
      if (!wanted) {
        void inhibitor.held?.finish();
        inhibitor.held = undefined;
      } else if (!inhibitor.held && this.#now() >= (inhibitor.retryAt ?? 0)) this.#hold(inhibitor);
    }
  }

  /** Why none would work, or "" if one would. */
  async check(): Promise<string> {
    let complaint = "we know no tool for this system";
    for (const { tool } of this.#inhibitors) {
      const run = new ToolRun(tool, this.#desktop);
      await run.finish();
      complaint = await run.ended;
      if (!complaint) break;
    }
    return complaint;
  }

  #hold(inhibitor: Inhibitor): void {
    const run = new ToolRun(inhibitor.tool, this.#desktop);
    inhibitor.held = run;
    void run.ended.then((complaint) => {
      if (inhibitor.held !== run) return;
      if (!inhibitor.retryAt) this.#log.info(`A sleep inhibitor ended. ${complaint}`);
      inhibitor.held = undefined;
      inhibitor.retryAt = this.#now() + RETRY_MS;
    });
  }
}
