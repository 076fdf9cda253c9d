import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { Code, ConnectError } from "@connectrpc/connect";
import { PLATFORM } from "../platform.ts";

const DEADLINE_MS = 15_000;
/** Links are not followed, and no preprocessor or decompressor runs, unless asked for. */
const ALWAYS = ["--no-config", "--hidden", "--no-require-git", "--iglob=!.git", "--null", "--no-messages"];

/** It also ends with 2 for a file that it could not read, which is no failure. */
const PATTERN_FAULT = /^(?:error: |rg: (?=the literal|compiled regex|pattern contains|error parsing glob))(.*)/m;

function stopped(): ConnectError {
  return new ConnectError("The search was stopped. Try again.", Code.Canceled);
}

/** Found as the package finds it. That is an ES module, which our bundle could not load on Node 21 to 22.11. */
function binary(): string {
  try {
    const require = createRequire(__filename);
    const name = `@vscode/ripgrep-${PLATFORM.name}-${process.arch}/bin/rg${PLATFORM.programEndings[0]}`;
    return createRequire(require.resolve("@vscode/ripgrep")).resolve(name);
  } catch {
    const message = "The search program is missing. Install Code Compa again, with its optional dependencies.";
    throw new ConnectError(message, Code.FailedPrecondition);
  }
}

/** A path as ripgrep prints it, from the workspace. */
function printedPath(printed: string): string {
  return PLATFORM.posix ? printed.slice(2) : printed.slice(2).replaceAll("\\", "/");
}

/** A `take` for "--files". */
export function eachPath(use: (path: string) => void): Run["take"] {
  let rest = "";
  return (text) => {
    const printed = (rest + text).split("\0");
    rest = printed.pop() ?? "";
    for (const path of printed) use(printedPath(path));
    return false;
  };
}

/** The one line that ripgrep prints with no NUL in it, which so comes before the next path. */
const BINARY_WARNING = /^.*: WARNING: stopped searching binary file[^\n]*\n/s;

interface PrintedLine {
  path: string;
  line: number;
  /** False for a line of context. */
  matches: boolean;
  text: string;
}

/** A `take` for "--line-number". `use` returns true once it has had enough. */
export function eachLine(use: (line: PrintedLine) => boolean): Run["take"] {
  let rest = "";
  let enough = false;
  return (printed) => {
    rest += printed;
    // A path ends at a NUL, since it may hold a newline.
    for (let nul = rest.indexOf("\0"); nul >= 0 && !enough; nul = rest.indexOf("\0")) {
      const end = rest.indexOf("\n", nul);
      if (end < 0) break;
      const path = printedPath(rest.slice(0, nul).replace(BINARY_WARNING, ""));
      const numbered = rest.slice(nul + 1, end);
      const mark = numbered.search(/[:-]/);
      rest = rest.slice(end + 1);
      enough = use({
        path,
        line: Number(numbered.slice(0, mark)),
        matches: numbered[mark] === ":",
        text: numbered.slice(mark + 1),
      });
    }
    return enough;
  };
}

interface Run {
  workspace: string;
  /** One file there, in place of all. */
  file?: string;
  options: string[];
  signal: AbortSignal;
  /** Takes the output as it comes, and returns true once it has had enough. */
  take(text: string): boolean;
}

/** Runs ripgrep over a workspace. It is killed when `take` has had enough, when the caller leaves, or at the deadline. */
export async function ripgrep({ workspace, file, options, signal, take }: Run): Promise<{ timedOut: boolean }> {
  const program = binary();
  if (signal.aborted) throw stopped();
  // These say where git's own list of ignored files is.
  const { HOME, USERPROFILE, XDG_CONFIG_HOME, SystemRoot } = process.env;
  const env = { HOME, USERPROFILE, XDG_CONFIG_HOME, SystemRoot };
  const child = spawn(program, [...ALWAYS, ...options, "--", file === undefined ? "." : `./${file}`], {
    cwd: workspace,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  const ended = new AbortController();
  const running = new Promise<{ timedOut: boolean }>((resolve, reject) => {
    const timer = setTimeout(() => resolve({ timedOut: true }), DEADLINE_MS);
    ended.signal.addEventListener("abort", () => clearTimeout(timer));
    signal.addEventListener("abort", () => reject(stopped()), { signal: ended.signal });
    let complaint = "";
    child.stderr.on("data", (chunk) => (complaint = (complaint + chunk).slice(-2000)));
    child.stdout.setEncoding("utf8").on("data", (text: string) => take(text) && resolve({ timedOut: false }));
    child.on("error", reject).on("close", (code) => {
      const fault = code === 2 && PATTERN_FAULT.exec(complaint);
      if (fault) reject(new ConnectError(`That pattern cannot be used: ${fault[1]}.`, Code.InvalidArgument));
      else if (code === null) reject(stopped());
      // As when Windows cannot load it. That must not pass for a search that found nothing.
      else if (code > 2)
        reject(new ConnectError(`${program} failed with ${code}. Try it in a terminal.`, Code.Internal));
      else resolve({ timedOut: false });
    });
  });
  return running.finally(() => {
    ended.abort();
    child.stdout.destroy();
    child.kill("SIGKILL");
  });
}
