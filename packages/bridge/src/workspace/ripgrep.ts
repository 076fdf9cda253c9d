import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { Code, ConnectError } from "@connectrpc/connect";

const DEADLINE_MS = 15_000;
/** Links are not followed, and no preprocessor or decompressor runs, unless asked for. */
const ALWAYS = ["--no-config", "--hidden", "--no-require-git", "--iglob=!.git", "--null", "--no-messages"];

/** It also ends with 2 for a file that it could not read, which is no failure. */
const PATTERN_FAULT = /^(?:error: |rg: (?=the literal|compiled regex|pattern contains))(.*)/m;

function stopped(): ConnectError {
  return new ConnectError("The search was stopped. Try again.", Code.Canceled);
}

/** Found as the package finds it. That is an ES module, which our bundle could not load on Node 21 to 22.11. */
function binary(): string {
  const { platform, arch } = process;
  try {
    const require = createRequire(__filename);
    const name = `@vscode/ripgrep-${platform}-${arch}/bin/${platform === "win32" ? "rg.exe" : "rg"}`;
    return createRequire(require.resolve("@vscode/ripgrep")).resolve(name);
  } catch {
    const message = "The search program is missing. Install Code Compa again, with its optional dependencies.";
    throw new ConnectError(message, Code.FailedPrecondition);
  }
}

/** A path as ripgrep prints it, from the workspace. */
export function printedPath(printed: string): string {
  return process.platform === "win32" ? printed.slice(2).replaceAll("\\", "/") : printed.slice(2);
}

interface Run {
  workspace: string;
  options: string[];
  signal: AbortSignal;
  /** Takes the output as it comes, and returns true once it has had enough. */
  take(text: string): boolean;
}

/** Runs ripgrep over a workspace. It is killed when `take` has had enough, when the caller leaves, or at the deadline. */
export async function ripgrep({ workspace, options, signal, take }: Run): Promise<{ timedOut: boolean }> {
  const program = binary();
  if (signal.aborted) throw stopped();
  // These say where git's own list of ignored files is.
  const { HOME, USERPROFILE, XDG_CONFIG_HOME, SystemRoot } = process.env;
  const env = { HOME, USERPROFILE, XDG_CONFIG_HOME, SystemRoot };
  const child = spawn(program, [...ALWAYS, ...options, "--", "."], {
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
      else resolve({ timedOut: false });
    });
  });
  return running.finally(() => {
    ended.abort();
    child.stdout.destroy();
    child.kill("SIGKILL");
  });
}
