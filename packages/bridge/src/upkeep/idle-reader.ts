import { type Desktop, type IdleTool, idleToolsFor, parseIdle } from "./desktop-tools.ts";
import { ToolRun } from "./tool-run.ts";

/** Reads how long the desk has had no input, one reading at a time. */
export class IdleReader {
  readonly #desktop: Desktop;
  #working: IdleTool | undefined;
  #resident: ToolRun | undefined;

  constructor(desktop: Desktop) {
    this.#desktop = desktop;
  }

  /** In milliseconds. Undefined if the system does not tell. */
  async read(): Promise<number | undefined> {
    for (const tool of new Set([this.#working ?? [], idleToolsFor(this.#desktop)].flat())) {
      const idle = parseIdle(tool, await this.#run(tool));
      this.#working = idle === undefined ? undefined : tool;
      if (this.#working) return idle;
      this.rest();
    }
    return undefined;
  }

  /** Ends a tool that stays between readings. */
  rest(): void {
    void this.#resident?.finish();
    this.#resident = undefined;
  }

  #run(tool: IdleTool): Promise<string> {
    if (!tool.resident) return new ToolRun(tool, this.#desktop).finish();
    this.#resident ??= new ToolRun(tool, this.#desktop);
    return this.#resident.ask();
  }
}
