import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The folder that holds all of our state, and the files in it. */
export interface Home {
  dir: string;
  bin: string;
  /** Installed adapters, and what each agent offers. */
  agents: string;
  journal: string;
  auditHead: string;
  /** Databases that were damaged or read-only, each in a folder. */
  setAside: string;
  lock: string;
  log: string;
  rules: string;
  checkpoints: string;
  /** Scratch copies of uncommitted files, for diffs. */
  review: string;
  /** The copies of the package that editors' extensions run. They outlive an update of the extension. */
  editorCopies: string;
  /** What editor windows tell each other about the bridge. */
  editorWindows: string;
  /** The process id of the last bridge that was stopped on purpose. */
  stopped: string;
  relayTokens: string;
  /** The built-in agent's sessions, indexes and browser profiles. */
  codra: string;
  codraSettings: string;
  ownerToken: string;
  askToken: string;
  /** Worktrees and attachments. Not in `dir`, which no agent may touch. */
  work: string;
}

export function defaultHomeFolder(): string {
  return join(homedir(), ".compa");
}

export function findHome(dir: string = process.env.COMPA_HOME || defaultHomeFolder()): Home {
  const inside = (name: string): string => resolve(dir, name);
  return {
    dir: resolve(dir),
    bin: inside("bin"),
    agents: inside("acp-adapters"),
    journal: inside("journal.db"),
    auditHead: inside("audit.head"),
    setAside: inside("set-aside"),
    lock: inside("bridge.lock"),
    log: inside("bridge.log"),
    rules: inside("rules.yaml"),
    checkpoints: inside("undo-store"),
    review: inside("review-store"),
    editorCopies: inside("editor-copies"),
    editorWindows: inside("editor-windows"),
    stopped: inside("bridge.stopped"),
    relayTokens: inside("relay-tokens"),
    codra: inside("codra"),
    codraSettings: inside("codra.json"),
    ownerToken: inside("owner.token"),
    askToken: inside("ask.token"),
    work: join(homedir(), "compa-work"),
  };
}

/** Throws ENOENT until a bridge has run once. */
export function readToken(file: string): string {
  return readFileSync(file, "utf8").trim();
}
