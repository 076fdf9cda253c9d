import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { nodeRuntime } from "@compa/client/node-runtime";
import { Scope } from "@compa/proto/device";
import { Code } from "@connectrpc/connect";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Child } from "../src/driven/child.ts";
import { runErrand } from "../src/repository/errand.ts";
import { Screen } from "../src/terminal/screen.ts";
import { openPhone, pairPhone, startProxy } from "./devices-rig.ts";
import { offerUrl, page, pairFrom } from "./routes-rig.ts";
import {
  closeTerminal,
  idOf,
  listTerminals,
  openTerminal,
  PATIENTLY,
  startJobs,
  startTerminalBridge,
  watch,
  writeTerminal,
} from "./terminal-rig.ts";

const refusal = (code: Code, words: string) => ({ code, rawMessage: expect.stringContaining(words) });
const states = (pids: number[]) => spawnSync("ps", ["-o", "stat=", "-p", pids.join()], { encoding: "utf8" }).stdout;
const living = (pids: number[]): number => states(pids).match(/^\s*[^Z\s]/gm)?.length ?? 0;

test("the terminal is off until the owner grants it, and some devices never get it", async () => {
  const { bridge, workspace, grant } = await startTerminalBridge();
  const list = (phone) => phone.connection.call(listTerminals, { workspace });
  const phone = await pairPhone(bridge);
  const command = `"compa devices terminal ${idOf(phone)} on"`;
  await expect(list(phone)).rejects.toMatchObject(refusal(Code.PermissionDenied, command));
  await expect(phone.connection.call(openTerminal, { key: "a", workspace })).rejects.toThrow(command);
  await grant(phone);
  await phone.until(({ device }) => device.terminal);
  await bridge.restart();
  expect((await list(phone)).terminals).toEqual([]);

  const successor = await pairFrom((await phone.connection.createSuccessorOffer()).url, nodeRuntime);
  await expect(list(successor)).rejects.toThrow(`compa devices terminal ${idOf(successor)} on`);

  const barred = {
    "scope drive": await pairPhone(bridge, { scope: Scope.ANSWER }),
    "cannot be kept inside": await pairPhone(bridge, { workspaces: [workspace] }),
    "plain HTTP": await pairPhone(bridge, { runtime: page(bridge.url) }),
  };
  for (const [why, other] of Object.entries(barred)) {
    await expect(grant(other)).rejects.toMatchObject(refusal(Code.FailedPrecondition, why));
    await expect(list(other)).rejects.toMatchObject({ code: Code.PermissionDenied });
  }

  const desk = await pairFrom(await offerUrl(bridge, { host: "", thisComputer: true }), page(bridge.url));
  const afterDesk = await pairFrom((await desk.connection.createSuccessorOffer()).url, page(bridge.url));
  expect([desk, afterDesk].map(({ connection }) => connection.view.device.terminal)).toEqual([true, false]);
});

test("a shell runs in the workspace at the device's size, for that device alone, and six are the most", async () => {
  const { workspace, grantedPhone, open } = await startTerminalBridge();
  const [phone, other] = [await grantedPhone(), await grantedPhone()];
  const { id, end, shows, seen, emulator } = await open(phone, "first");
  end.resize({ columns: 101, rows: 31 });
  end.type('echo; echo "$PWD" $TERM $(stty size) é日本🙂\r');
  await shows(`\n${workspace} xterm-256color 31 101 é日本🙂`);
  expect([emulator.cols, emulator.rows]).toEqual([101, 31]);
  expect((await open(phone, "first")).id).toBe(id);

  expect((await other.connection.call(listTerminals, { workspace })).terminals).toEqual([]);
  const typing = other.connection.call(writeTerminal, { id, writer: "w", sequence: 1, text: "exit\r" });
  await expect(typing).rejects.toMatchObject({ code: Code.NotFound });
  const outside = phone.connection.call(openTerminal, { key: "b", workspace: join(workspace, "..") });
  await expect(outside).rejects.toMatchObject({ code: Code.PermissionDenied });

  for (let count = 1; count < 6; count++) await open(phone);
  await expect(open(phone)).rejects.toMatchObject(refusal(Code.ResourceExhausted, workspace));
  end.type("echo bye-$((1+1)); exit 3\r");
  await expect.poll(() => seen.exitCode, PATIENTLY).toBe(3);
  await shows("bye-2");
  expect((await phone.connection.call(listTerminals, { workspace })).terminals).toHaveLength(5);
});

test("typing arrives once and in order across lost links, and a reload shows the same screen", async () => {
  const { bridge, workspace, grantedPhone, open } = await startTerminalBridge();
  const proxy = await startProxy(bridge.port);
  const phone = await grantedPhone({ host: proxy.host });
  const { id, end, shows, text } = await open(phone);
  end.type("echo ready-$((1+1)); cat > typed\r");
  await shows("ready-2");
  const lines = Array.from({ length: 30 }, (_, index) => `line ${index}\n`);
  for (const [index, line] of lines.entries()) {
    end.type(line);
    if (index % 10 === 3) proxy.cut();
    else await new Promise(setImmediate);
    if (index % 10 === 9) await shows(`line ${index}`);
  }
  const repeated = { id, writer: "other", sequence: 1, text: "once\n" };
  for (const _ of [1, 2]) await phone.connection.call(writeTerminal, repeated);
  end.type("\x04printf '\\033[?1049h\\033[5;5Hfull %s' screen; read _; printf '\\033[?1049l'\r");
  await shows(/^\n{4} {4}full screen$/);
  expect(readFileSync(join(workspace, "typed"), "utf8")).toBe(`${lines.join("")}once\n`);

  const reloaded = watch(openPhone(phone.pairing), id);
  await reloaded.shows(/^\n{4} {4}full screen$/);
  reloaded.end.type("\r");
  await reloaded.shows("line 0");
  await expect.poll(() => reloaded.text() === text(), PATIENTLY).toBe(true);
});

test("typing that waited too long for a link is dropped, and so is the rest of its command", async () => {
  const { bridge, grantedPhone, open } = await startTerminalBridge();
  const proxy = await startProxy(bridge.port);
  const phone = await grantedPhone({ host: proxy.host });
  const { end, shows, seen, text } = await open(phone);
  await shows(/[$#]$/);
  proxy.freeze();
  end.type("echo lost");
  const { now } = Date;
  const later = vi.spyOn(Date, "now").mockImplementation(() => now() + 11_000);
  onTestFinished(() => later.mockRestore());
  proxy.cut();
  await expect.poll(() => seen.problem, PATIENTLY).toContain("may not have arrived");
  end.type(" too\r");
  const drawn = seen.characters;
  proxy.thaw();
  proxy.cut();
  phone.connection.wake();
  await expect.poll(() => seen.characters, PATIENTLY).toBeGreaterThan(drawn);
  end.type("echo back-$((1+1))\r");
  await shows("back-2");
  expect(text()).not.toMatch(/lost|too/);
});

test("a flood of output, or of unread input, delays no card, and Ctrl-C ends it", async () => {
  const { bridge, workspace, grantedPhone, open } = await startTerminalBridge();
  const phone = await grantedPhone();
  const { end, shows, seen } = await open(phone);
  const startedAt = Date.now();
  end.type("printf '\\033[999999999Sx\\033[999999999b-%s' counted\r");
  await shows("x-counted");
  end.type("yes | tee flood\r");
  await shows(/(y\n){900}/);
  await phone.shows((await bridge.ask("make")).request);
  end.type("\x03");
  await shows(/[$#]$/);
  end.type("echo stopped-$((1+1))\r");
  await shows("stopped-2");
  const elapsed = Date.now() - startedAt;
  expect(readFileSync(join(workspace, "flood")).length).toBeLessThan(256 * 1024 + elapsed * 1024);
  expect(seen.characters).toBeLessThan(64 * 1024 + elapsed * 256);

  const pasted = `a${"🙂".repeat(50_000)}`;
  execFileSync("mkfifo", [join(workspace, "go")]);
  end.type("stty raw -echo; echo raw-$((1+1)); cat go; head -c 200001 > pasted; echo read-$((1+1))\r");
  await shows("raw-2");
  end.type(pasted);
  await phone.shows((await bridge.ask("make test")).request);
  writeFileSync(join(workspace, "go"), "");
  await shows("read-2");
  expect(readFileSync(join(workspace, "pasted"), "utf8")).toBe(pasted);
});

test("no process outlives a closed terminal, a withdrawn grant, a revoked device or the bridge's stop", async () => {
  const { bridge, grant, grantedPhone, open } = await startTerminalBridge();
  const start = async () => {
    const phone = await grantedPhone();
    const terminal = await open(phone);
    return { phone, id: terminal.id, pids: await startJobs(terminal) };
  };
  const [closed, withdrawn, revoked, stopped] = await Promise.all([start(), start(), start(), start()]);
  await closed.phone.connection.call(closeTerminal, { id: closed.id });
  expect(living(closed.pids)).toBe(0);
  await grant(withdrawn.phone, false);
  await bridge.owner.devices.revokeDevice({ id: idOf(revoked.phone) });
  await expect.poll(() => living([...withdrawn.pids, ...revoked.pids]), { ...PATIENTLY, interval: 200 }).toBe(0);
  expect(living(stopped.pids)).toBe(new Set(stopped.pids).size);
  await bridge.stop();
  expect(living(stopped.pids)).toBe(0);
});

test("a screen that is drawn at any point of the output goes on as the original does", async () => {
  const pieces = ["ab", "cd\r\n", "\n\n\n", "\x1b[31m", "\x1b[m", "\x1b[2;4r", "\x1b[4;2H", "\x1b[?25l", "\x1b[?1006h"];
  const piece = fc.constantFrom(...pieces, "\x1b[?1h", "\x1b]0;title\x07", "\x1b[m\x1b[?1049h\x1b[H");
  const show = (...texts: string[]) => {
    const screen = new Screen({ columns: 40, rows: 6 }, () => {});
    return new Promise<string>((resolve) => screen.write(texts.join(""), () => resolve(screen.draw())));
  };
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 8 }), fc.nat(), async (chosen, cut) => {
      const whole = `${chosen.join("")}\x1b[m`;
      const at = cut % whole.length;
      expect(await show(await show(whole.slice(0, at)), whole.slice(at))).toBe(await show(whole));
    }),
    { seed: 31, numRuns: 60 },
  );
});

test("the bridge answers a program's queries itself, so they work with nobody watching", async () => {
  const replies: string[] = [];
  const screen = new Screen({ columns: 40, rows: 6 }, (reply) => replies.push(reply));
  await new Promise<void>((resolve) => screen.write("abc\x1b[6n\x1b]0;rm -rf\x07\x1b[21t", resolve));
  expect(replies).toEqual(["\x1b[1;4R"]);
});

test("an agent or a git hook that starts while a terminal is open inherits no way into it", async () => {
  const { workspace, grantedPhone, open } = await startTerminalBridge();
  await open(await grantedPhone());
  const program = 'for n in $(seq 3 200); do test -t $n && echo "terminal $n"; done >&2; echo checked >&2';
  const agent = new Child({ program, args: [], shell: true, env: process.env, cwd: workspace }, "/dev/null");
  agent.output.resume();
  await agent.exited;
  await agent.end();
  const errand = await runErrand(program, [], { folder: workspace, shell: true, signal: new AbortController().signal });
  expect([agent.complaint, errand.output]).toEqual(["checked", "checked"]);
});

test("a terminal's shell inherits no way into those that were opened before it", async () => {
  const { grantedPhone, open } = await startTerminalBridge();
  const phone = await grantedPhone();
  await open(phone);
  const { end, shows } = await open(phone);
  // An interactive shell keeps a copy of its own terminal, which its children do not get.
  end.type(`sh -c 'n=0; for d in $(seq 3 200); do test -t $d && n=$((n+1)); done; echo "$n inherited"'\r`);
  await shows(/\b0 inherited/);
});
