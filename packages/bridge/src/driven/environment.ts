import { spawn } from "node:child_process";
import { userInfo } from "node:os";
import { delimiter } from "node:path";

const SHELL_MS = 10_000;
const KEPT_MS = 60_000;

let last: { at: number; reading: Promise<NodeJS.ProcessEnv> } | undefined;

/** What the person's profile sets, or nothing if their shell fails or hangs. */
function loginShellEnvironment(): Promise<NodeJS.ProcessEnv> {
  const shell = process.env.SHELL || userInfo().shell || "/bin/sh";
  const options = { detached: true, timeout: SHELL_MS, killSignal: "SIGKILL" } as const;
  // The first NUL ends whatever the profile prints.
  const child = spawn(shell, ["-ilc", "printf '\\0'; env -0"], { ...options, stdio: ["ignore", "pipe", "ignore"] });
  let text = "";
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => (text += chunk));
  return new Promise((resolve) => {
    const read = (): void => {
      const pairs = text.split("\0").slice(1, -1);
      resolve(Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2))));
    };
    // Something that the profile started may keep the pipe open.
    child
      .on("error", read)
      .on("close", read)
      .on("exit", () => setTimeout(read, 200));
  });
}

/**
 * The environment for an agent, which finds its login or key there. It is the caller's if they gave one, and otherwise
 * the bridge's. A service manager reads no profile, so under one the login shell's variables are added.
 */
export async function agentEnvironment(given: NodeJS.ProcessEnv = {}): Promise<NodeJS.ProcessEnv> {
  const { env } = process;
  // Windows has a `Path`, which a copy of the variables no longer finds in any letter case.
  const withPath = (all: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
    Object.fromEntries(Object.entries(all).map(([name, value]) => [name === "Path" ? "PATH" : name, value]));
  if (Object.keys(given).length > 0) return withPath(given);
  if (env.TERM || !(env.INVOCATION_ID || env.XPC_SERVICE_NAME)) return withPath(env);
  if (!last || performance.now() - last.at > KEPT_MS)
    last = { at: performance.now(), reading: loginShellEnvironment() };
  const profile = await last.reading;
  return { ...profile, ...env, PATH: [env.PATH, profile.PATH].filter(Boolean).join(delimiter) };
}
