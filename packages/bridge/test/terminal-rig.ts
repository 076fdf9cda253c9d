import { randomUUID } from "node:crypto";
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { restrain, TerminalEnd } from "@compa/client/terminal";
import { TerminalService } from "@compa/proto/terminal";
import { Terminal } from "@xterm/headless";
import { expect, onTestFinished, vi } from "vitest";
import { pairPhone } from "./devices-rig.ts";
import { scratchFolder, startTestBridge } from "./harness.ts";

export const { listTerminals, openTerminal, writeTerminal, closeTerminal } = TerminalService.method;
export const PATIENTLY = { timeout: 20_000, interval: 20 };

export const idOf = (phone): string => phone.connection.view.device.id;

/** A bridge whose shell is a plain `sh` in a scratch HOME, and a workspace under its roots. */
export async function startTerminalBridge() {
  const home = realpathSync(scratchFolder());
  vi.stubEnv("HOME", home);
  vi.stubEnv("SHELL", "/bin/sh");
  onTestFinished(() => void vi.unstubAllEnvs());
  const workspace = join(home, "shop");
  mkdirSync(workspace);
  const bridge = await startTestBridge();
  await bridge.owner.workspaces.addRoot({ folder: workspace });
  const grant = (phone, granted = true) => bridge.owner.devices.grantTerminal({ id: idOf(phone), granted });
  return {
    bridge,
    workspace,
    grant,
    async grantedPhone(terms = {}) {
      const phone = await pairPhone(bridge, terms);
      await grant(phone);
      return phone;
    },
    async open(phone, key: string = randomUUID()) {
      const { terminal } = await phone.connection.call(openTerminal, { key, workspace });
      return watch(phone, terminal.id);
    },
  };
}

/** What the app does: an emulator that shows one terminal. */
export function watch(phone, id: string) {
  const emulator = new Terminal({ allowProposedApi: true });
  restrain(emulator.parser);
  const seen = { characters: 0, ended: false, exitCode: undefined, problem: undefined };
  const end: TerminalEnd = new TerminalEnd(phone.connection, id, randomUUID(), {
    output(text, size) {
      seen.characters += text.length;
      if (size) emulator.write("\x1bc", () => emulator.resize(size.columns, size.rows));
      emulator.write(text, () => end.drawn(text.length));
    },
    ended: (exitCode) => Object.assign(seen, { ended: true, exitCode }),
    problem: (problem) => Object.assign(seen, { problem }),
  });
  onTestFinished(() => end.close());
  const text = (): string => {
    const { active } = emulator.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
    return lines.join("\n").trimEnd();
  };
  const shows = (wanted: string | RegExp) => expect.poll(text, PATIENTLY).toMatch(wanted);
  return { id, end, emulator, seen, text, shows };
}

/** Starts a job, one that ignores hang-ups and one in the foreground. Gives their process ids and the shell's. */
export async function startJobs({ end, shows, text }): Promise<number[]> {
  end.type(`sleep 600 & a=$!; (trap '' HUP TERM; exec sleep 600) & b=$!\r`);
  const daemon = process.platform === "linux" ? "$(setsid sh -c 'sleep 600 >/dev/null & echo $!')" : "$b";
  end.type(`c=${daemon}; sh -c "echo; echo pids $$ $a $b $c \\$\\$.; exec sleep 600"\r`);
  const pids = /^pids ([\d ]+)\.$/m;
  await shows(pids);
  return pids.exec(text())[1].split(" ").map(Number);
}
