import { TerminalService, type TerminalSize } from "@compa/proto/terminal";
import { Code, ConnectError } from "@connectrpc/connect";
import { terminalBar } from "../devices/device.ts";
import type { Devices } from "../devices/index.ts";
import type { Log } from "../log.ts";
import type { Caller } from "../server/access.ts";
import type { Api } from "../server/api.ts";
import type { Reach } from "../workspace/reach.ts";
import type { Size } from "./screen.ts";
import { Shell } from "./shell.ts";
import { Terminal } from "./terminal.ts";

const PER_DEVICE = 6;
const IN_ALL = 18;
const MAX_KEY_LENGTH = 64;
/** A pairing expires with no event to tell of it. */
const CHECK_EXPIRY_MS = 60_000;

interface TerminalParts {
  devices: Devices;
  reach: Reach;
  log: Log;
  /** The built driven/sweeper.ts. */
  sweeper: string;
}

function readSize({ columns, rows }: Size | TerminalSize = { columns: 80, rows: 24 }): Size {
  return { columns: Math.min(500, Math.max(2, columns)), rows: Math.min(200, Math.max(2, rows)) };
}

function readKey(key: string): string {
  if (key && key.length <= MAX_KEY_LENGTH) return key;
  throw new ConnectError(`Send a key of 1 to ${MAX_KEY_LENGTH} characters.`, Code.InvalidArgument);
}

function describe({ id, shell }: Terminal): { id: string; shell: string } {
  return { id, shell: shell.name };
}

async function loadPty(log: Log): Promise<typeof import("@lydell/node-pty")> {
  try {
    return await import("@lydell/node-pty");
  } catch (error) {
    log.error("Could not load the terminal's binary", error);
    const message = "This install has no terminal for its system. Install Code Compa again, with optional packages.";
    throw new ConnectError(message, Code.FailedPrecondition);
  }
}

/** Registers TerminalService, and returns the way to end every terminal. */
export function serveTerminals(api: Api, { devices, reach, log, sweeper }: TerminalParts): () => Promise<unknown> {
  const terminals = new Set<Terminal>();
  /** Closed, with processes still to end. */
  const ending = new Set<Terminal>();
  let stopped = false;
  const of = (device: string): Terminal[] => [...terminals].filter(({ origin }) => origin.device === device);

  /** The id of the caller's device, if it has the grant now. */
  function granted(caller: Caller): string {
    const device = devices.paired().find(({ id }) => caller.kind === "device" && id === caller.id);
    if (!device || stopped) throw new ConnectError("The link to the computer has ended. Try again.", Code.Canceled);
    if (device.terminal) return device.id;
    const grant = `To turn the terminal on, go to the computer and run "compa devices terminal ${device.id} on".`;
    throw new ConnectError(terminalBar(device) ?? grant, Code.PermissionDenied);
  }

  function find(caller: Caller, id: string): Terminal {
    const terminal = of(granted(caller)).find((other) => other.id === id);
    if (terminal) return terminal;
    throw new ConnectError("This terminal has ended. Open a new one.", Code.NotFound);
  }

  function checkRoom(device: string): void {
    const folders = of(device).map(({ origin }) => origin.folder);
    if (folders.length < PER_DEVICE && terminals.size < IN_ALL) return;
    const message =
      folders.length < PER_DEVICE
        ? `This computer has ${IN_ALL} terminals open. Close one first.`
        : `This device has ${PER_DEVICE} terminals open, in ${[...new Set(folders)].join(", ")}. Close one first.`;
    throw new ConnectError(message, Code.ResourceExhausted);
  }

  async function close(terminal: Terminal): Promise<void> {
    if (terminals.delete(terminal)) log.info(`Closed a terminal of device ${terminal.origin.device}.`);
    ending.add(terminal);
    await terminal.shell.end().catch((error) => log.error("Could not end a terminal", error));
    ending.delete(terminal);
  }

  function closeUngranted(): void {
    const allowed = devices.paired().flatMap(({ id, terminal }) => (terminal ? [id] : []));
    for (const terminal of terminals) if (!allowed.includes(terminal.origin.device)) void close(terminal);
  }
  devices.onChange(closeUngranted);
  const expiry = setInterval(closeUngranted, CHECK_EXPIRY_MS).unref();

  api.add(TerminalService, {
    async listTerminals({ workspace }, { caller }) {
      const device = granted(caller);
      const folder = await reach.workspace(caller, workspace);
      const here = of(device).filter(({ origin }) => origin.folder === folder);
      return { terminals: here.map(describe) };
    },

    async openTerminal(request, { caller }) {
      granted(caller);
      const key = readKey(request.key);
      const folder = await reach.workspace(caller, request.workspace);
      const { spawn } = await loadPty(log);
      // Again, and with no wait between here and the start, since the grant may have gone meanwhile.
      const device = granted(caller);
      const opened = of(device).find(({ origin }) => origin.key === key);
      if (opened) return { terminal: describe(opened) };
      checkRoom(device);
      const size = readSize(request.size);
      const shell = new Shell(spawn, folder, size, sweeper);
      const terminal: Terminal = new Terminal({ device, key, folder }, shell, size, () => void close(terminal));
      terminals.add(terminal);
      log.info(`Opened a terminal for device ${device} in ${JSON.stringify(folder)}.`);
      return { terminal: describe(terminal) };
    },

    watchTerminal: ({ id }, { caller, signal }) => find(caller, id).watch(signal),

    writeTerminal({ id, writer, sequence, text, size }, { caller }) {
      find(caller, id).write(readKey(writer), sequence, text, size && readSize(size));
      return {};
    },

    async closeTerminal({ id }, { caller }) {
      const terminal = of(granted(caller)).find((other) => other.id === id);
      if (terminal) await close(terminal);
      return {};
    },
  });

  return () => {
    stopped = true;
    clearInterval(expiry);
    return Promise.all([...terminals, ...ending].map(close));
  };
}
