import { homedir } from "node:os";
import { join } from "node:path";
import { isRunning } from "@compa/local/processes/running";
import { lastInputAt, terminalOf } from "@compa/local/processes/terminal";
import * as z from "zod/mini";
import { readTextFile } from "../file-edit.ts";
import type { ClaudeEnvironment } from "./environment.ts";

const statusFile = z.object({
  sessionId: z.optional(z.string()),
  status: z.string(),
  statusUpdatedAt: z._default(z.number(), Number.POSITIVE_INFINITY),
  entrypoint: z.optional(z.string()),
});

export interface DeskStatus {
  /** A dialog is open. */
  waiting: boolean;
  since: number;
  /** Undefined if the file does not say. False for `--print` and the SDK, which have no dialogs of their own. */
  inTerminal: boolean | undefined;
}

/** The Claude Code process behind a hook, as far as it can be seen from outside. */
export class AgentProcess {
  readonly #pid: number;
  readonly #statusFile: string;
  readonly #session: string;
  #terminal: { device: string | undefined } | undefined;

  /** Undefined where the process cannot be seen, as when it runs in a container. */
  static find(environment: ClaudeEnvironment, session: string): AgentProcess | undefined {
    const pid = Number(environment.CLAUDE_PID);
    if (!(pid > 0) || !isRunning(pid)) return undefined;
    const folder = environment.CLAUDE_CONFIG_DIR || join(environment.HOME || homedir(), ".claude");
    return new AgentProcess(pid, join(folder, "sessions", `${pid}.json`), session);
  }

  private constructor(pid: number, file: string, session: string) {
    this.#pid = pid;
    this.#statusFile = file;
    this.#session = session;
  }

  get running(): boolean {
    return isRunning(this.#pid);
  }

  get lastInputAt(): number | undefined {
    this.#terminal ??= { device: terminalOf(this.#pid) };
    return this.#terminal.device ? lastInputAt(this.#terminal.device) : undefined;
  }

  /** The file is undocumented, so anything unexpected in it counts as not knowing. */
  get status(): DeskStatus | undefined {
    const file = readTextFile(this.#statusFile);
    try {
      const read = statusFile.parse(JSON.parse(file.kind === "text" ? file.text : ""));
      if (read.sessionId !== undefined && read.sessionId !== this.#session) return undefined;
      const inTerminal = read.entrypoint === undefined ? undefined : read.entrypoint === "cli";
      return { waiting: read.status === "waiting", since: read.statusUpdatedAt, inTerminal };
    } catch {
      return undefined;
    }
  }
}
