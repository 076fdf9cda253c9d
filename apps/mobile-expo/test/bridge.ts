import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const COMPA = join(__dirname, "../../../dist/compa.cjs");

interface Result {
  code: number;
  stdout: string;
}

export interface Bridge {
  compa(...args: string[]): Promise<Result>;
  stop(): Promise<void>;
}

/** The built bridge, as a process of its own in a scratch home. */
export async function startBridge(): Promise<Bridge> {
  const home = mkdtempSync(join(tmpdir(), "compa-app-"));
  const env = { ...process.env, HOME: home, USERPROFILE: home, COMPA_HOME: join(home, ".compa") };
  const bridge = spawn(process.execPath, [COMPA, "bridge", "--port", "0"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(bridge, "exit");
  const started = await Promise.race([once(bridge.stdout, "data").then(() => true), exited.then(() => false)]);
  if (!started) throw new Error('The bridge did not start. Build it with "npm run build:node".');
  const commands: ChildProcess[] = [];
  return {
    compa: (...args) =>
      new Promise((resolve) => {
        const command = execFile(process.execPath, [COMPA, ...args], { env, cwd: home }, (_error, stdout) =>
          resolve({ code: command.exitCode ?? -1, stdout }),
        );
        commands.push(command);
      }),
    async stop() {
      for (const child of [...commands, bridge]) child.kill();
      await exited;
      rmSync(home, { recursive: true, force: true });
    },
  };
}
