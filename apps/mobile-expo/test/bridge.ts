import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const COMPA = join(__dirname, "../../../dist/compa.cjs");
const AGENT = join(__dirname, "../../../packages/bridge/test/driven-agent.mjs");
const PAYLOADS = join(__dirname, "../../../packages/bridge/test/payloads/claude-code");

interface Result {
  code: number;
  stdout: string;
}

export interface Bridge {
  home: string;
  compa(...args: string[]): Promise<Result>;
  /** Runs Claude Code's hook with a captured payload, some of whose fields are replaced. */
  hook(name: string, changes?: object): Promise<Result>;
  stop(): Promise<void>;
}

/** The built bridge, as a process of its own in a scratch home. That has a folder `shop`, and a scripted Gemini CLI. */
export async function startBridge(): Promise<Bridge> {
  const home = mkdtempSync(join(tmpdir(), "compa-app-"));
  for (const folder of ["bin", "shop"]) mkdirSync(join(home, folder));
  writeFileSync(join(home, "bin/gemini"), `#!/bin/sh\nexec "${process.execPath}" "${AGENT}"\n`, { mode: 0o755 });
  // A hook that names an inbox socket makes its session take follow-ups. Nothing is sent to this one.
  const inbox = { CLAUDE_CODE_MESSAGING_SOCKET: join(home, "inbox.sock"), CLAUDE_CODE_MESSAGING_TOKEN: "token" };
  const env = {
    ...inbox,
    PATH: [join(home, "bin"), process.env.PATH].join(delimiter),
    SystemRoot: process.env.SystemRoot,
    NODE_ENV: process.env.NODE_ENV,
    HOME: home,
    USERPROFILE: home,
    COMPA_HOME: join(home, ".compa"),
  };
  const bridge = spawn(process.execPath, [COMPA, "bridge", "--port", "0"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(bridge, "exit");
  const started = await Promise.race([once(bridge.stdout, "data").then(() => true), exited.then(() => false)]);
  if (!started) throw new Error('The bridge did not start. Build it with "npm run build:node".');
  const commands: ChildProcess[] = [];
  const run = (args: string[], input?: string): Promise<Result> =>
    new Promise((resolve) => {
      const command = execFile(process.execPath, [COMPA, ...args], { env, cwd: home }, (_error, stdout) =>
        resolve({ code: command.exitCode ?? -1, stdout }),
      );
      if (input) command.stdin?.end(input);
      commands.push(command);
    });
  return {
    home,
    compa: (...args) => run(args),
    hook(name, changes) {
      const captured = JSON.parse(readFileSync(join(PAYLOADS, `${name}.json`), "utf8"));
      return run(["hook", "claude-code"], JSON.stringify({ ...captured, ...changes }));
    },
    async stop() {
      for (const child of [...commands, bridge]) child.kill();
      await exited;
      rmSync(home, { recursive: true, force: true });
    },
  };
}
