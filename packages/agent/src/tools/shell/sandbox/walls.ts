// What each system's sandbox has to do, and the one way to call the library that writes its rules.
import type { Socket } from "node:net";

export interface Rules {
  writable: string[];
  /** The one folder in which commands may share Unix sockets. */
  sockets: string;
  /** Within the writable folders. */
  readOnly: string[];
  hidden: string[];
}

export interface Walls {
  /** Where a command finds the proxy. */
  proxyPort: number;
  /** A shell's words that run `script` in bash under the rules. */
  around(script: string, rules: Rules, proxyPassword: string): Promise<string>;
  /** Present where the sandbox has a loopback of its own. */
  inside?: { isServed(port: number): boolean; forward(socket: Socket, port: number): void };
  close?(): Promise<void>;
}

/** Its message is for the card, and says how to get one. */
export class NoSandbox extends Error {}

const WHICH_TRIES = 3;
let last: Promise<unknown> = Promise.resolve();

/**
 * The library takes the workspace from `process.cwd()`, and runs `which` from our own PATH. Both are lent to it for one
 * call, which waits for no I/O, so sessions in other workspaces never see them.
 */
export function asIfIn(folder: string, path: string, write: () => string | Promise<string>): Promise<string> {
  const call = async (tries: number): Promise<string> => {
    const { cwd, env } = process;
    Object.assign(process, { cwd: () => folder, env: { ...env, PATH: path } });
    try {
      return await write();
    } catch (error) {
      if (tries === 1) throw error;
    } finally {
      Object.assign(process, { cwd, env });
    }
    // It gives `which` one second, which a busy computer can miss.
    return call(tries - 1);
  };
  const turn = last.then(() => new Promise((resolve) => setImmediate(resolve))).then(() => call(WHICH_TRIES));
  last = turn.catch(() => {});
  return turn;
}
