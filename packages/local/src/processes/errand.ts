import { type ChildProcess, spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { PLATFORM } from "../platform.ts";
import { refusal } from "../refusal.ts";
import { pipesAlone } from "./descriptors.ts";
import { TASKKILL } from "./windows.ts";

const OUTPUT_KEPT = 4000;
const ERRAND_LIMIT_MS = 10 * 60_000;
/** For git to take its locks away, and for the last output to arrive. */
const GRACE_MS = 1000;
/** A bridge that was started from a git hook has these, and they name another repository. */
const FOREIGN = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE|\w+_PATHSPECS)$/;
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  GIT_EDITOR: "true",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  // Windows would look for the program in the workspace first.
  NoDefaultCurrentDirectoryInExePath: "1",
};

/** A program that a person asked for. It has their settings, hooks and credential helpers, and nobody to ask. */
export interface Errand {
  folder: string;
  signal: AbortSignal;
  input?: Buffer | string;
  variables?: NodeJS.ProcessEnv;
  limitMs?: number;
  /** `program` is a line for the shell. */
  shell?: boolean;
  onLine?(line: string): void;
  onStart?(pid: number): void;
}

export interface Outcome {
  /** Its exit code, or why it has none. */
  end: number | "missing" | "late" | "stopped";
  /** The end of all that it printed, fit to show. */
  output: string;
}

function signalGroup({ pid }: ChildProcess, name: NodeJS.Signals): void {
  if (pid === undefined) return;
  try {
    if (!PLATFORM.posix) spawn(TASKKILL, ["/pid", `${pid}`, "/t", "/f"], { windowsHide: true }).on("error", () => {});
    else process.kill(-pid, name);
  } catch {
    // All of them have ended.
  }
}

/** Who runs an errand: the variables that it inherits, and how secrets are hidden in what it prints. */
interface Sender {
  env: NodeJS.ProcessEnv;
  mask(text: string): string;
}

/** Windows searches by this process's own variables. Left set, this one would reach every agent and terminal. */
function fromPathAlone(start: () => ChildProcess): ChildProcess {
  if (PLATFORM.posix || process.env.NoDefaultCurrentDirectoryInExePath) return start();
  process.env.NoDefaultCurrentDirectoryInExePath = "1";
  try {
    return start();
  } finally {
    delete process.env.NoDefaultCurrentDirectoryInExePath;
  }
}

export function runErrandFor(sender: Sender, program: string, args: string[], errand: Errand): Promise<Outcome> {
  const fitToShow = (text: string): string => sender.mask(stripVTControlCharacters(text)).trim();
  const { folder, signal, shell, onLine, limitMs = ERRAND_LIMIT_MS } = errand;
  if (signal.aborted) return Promise.resolve({ end: "stopped", output: "" });
  const inherited = Object.fromEntries(Object.entries(sender.env).filter(([name]) => !FOREIGN.test(name)));
  const env = { ...inherited, ...NO_PROMPTS, ...errand.variables };
  // With a session of its own it has no terminal on which ssh or gpg could ask, and its children can be ended with it.
  const options = { cwd: folder, env, shell, detached: PLATFORM.posix, stdio: pipesAlone(), windowsHide: true };
  const child = fromPathAlone(() => spawn(program, args, options));
  if (child.pid) errand.onStart?.(child.pid);
  child.stdin?.on("error", () => {}).end(errand.input);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_KEPT);
      const last =
        onLine &&
        fitToShow(
          output
            .trimEnd()
            .split(/[\r\n]/)
            .at(-1) ?? "",
        );
      if (last) onLine(last.slice(0, 200));
    });
  }
  return new Promise((resolve) => {
    let cutShort: Outcome["end"] | undefined;
    const cut = (why: Outcome["end"]): void => {
      cutShort ??= why;
      signalGroup(child, "SIGTERM");
      setTimeout(() => signalGroup(child, "SIGKILL"), GRACE_MS).unref();
    };
    const stop = (): void => cut("stopped");
    const timer = setTimeout(() => cut("late"), limitMs);
    const finish = (end: Outcome["end"]): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
      resolve({ end: cutShort ?? end, output: fitToShow(output) });
    };
    signal.addEventListener("abort", stop);
    child.on("error", () => finish("missing"));
    child.on("close", (code) => finish(code ?? "stopped"));
    // Something that it left running, such as a credential cache, may hold its output open.
    child.on("exit", (code) => setTimeout(() => finish(code ?? "stopped"), GRACE_MS).unref());
  });
}

/** Throws unless it ended well. `what` starts the sentence, as "The push" does. */
export function requireSuccess({ end, output }: Outcome, what: string, next: string): void {
  if (end === 0) return;
  const how = { missing: "could not be started", late: "took too long, and was stopped", stopped: "was stopped" };
  throw refusal(`${what} ${typeof end === "number" ? "failed" : how[end]}. ${next}`, output);
}
