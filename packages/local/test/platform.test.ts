import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findHome } from "../src/home.ts";
import { PLATFORM, platformOf } from "../src/platform.ts";
import { closeConsole } from "../src/processes/windows.ts";
import { claimSocketAddress, socketAddress } from "../src/socket/address.ts";

function scratchHome(padding = "") {
  const dir = mkdtempSync(join(tmpdir(), `compa-${padding}`));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return findHome(dir);
}

test("this computer's row says what its file system and its processes do", () => {
  const { dir } = scratchHome();
  writeFileSync(join(dir, "a"), "");
  writeFileSync(join(dir, "A"), "");
  expect(readdirSync(dir).length === 1).toBe(PLATFORM.foldsCase);
  expect(process.getuid !== undefined).toBe(PLATFORM.posix);
  expect(process.execPath.endsWith(PLATFORM.programEndings[0])).toBe(true);
});

test("on Windows the bridge listens on a pipe that each start names anew", () => {
  const [home, windows] = [scratchHome(), platformOf("win32")];
  expect(() => socketAddress(home, windows)).toThrow("ENOENT");
  expect(claimSocketAddress(home, "one", windows)).toBe("\\\\.\\pipe\\compa-one");
  claimSocketAddress(home, "two", windows);
  expect(socketAddress(home, windows)).toBe("\\\\.\\pipe\\compa-two");
});

test("on Windows, closing the terminal of a shell that has ended kills nobody who has its id by now", async () => {
  const { WindowsPtyAgent } = createRequire(import.meta.url)("../../../node_modules/@lydell/node-pty/windowsPtyAgent");
  const kill = vi.spyOn(process, "kill").mockReturnValue(true);
  onTestFinished(() => kill.mockRestore());
  await new Promise((closed) => {
    const system = {
      _inSocket: {},
      _outSocket: {},
      _conoutSocketWorker: { dispose() {} },
      _ptyNative: { kill: closed },
    };
    const _agent = Object.assign(Object.create(WindowsPtyAgent.prototype), system, { _exitCode: 0, _innerPid: 1e9 });
    closeConsole({ _agent, kill: () => _agent.kill() });
  });
  expect(kill).not.toHaveBeenCalled();
});

test.each(["linux", "darwin", "freebsd"])("on %s the socket is a file in the home", (name) => {
  const home = findHome("/home/a/.compa");
  expect(socketAddress(home, platformOf(name))).toBe(join(home.dir, "bridge.sock"));
});

test("a home too long for a socket is reached through /proc on Linux, and refused with a next step on macOS", () => {
  const home = scratchHome("x".repeat(100));
  expect(socketAddress(home, platformOf("linux"))).toMatch(/^\/proc\/self\/fd\/\d+\/bridge\.sock$/);
  expect(() => socketAddress(home, platformOf("darwin"))).toThrow("Set COMPA_HOME to a shorter one");
});

test("no source asks for the system's name but the table, and the stamp on compiled code", () => {
  const root = join(import.meta.dirname, "../../..");
  const sources = ["packages", "plugins"]
    .flatMap((group) => readdirSync(join(root, group)).map((name) => `${group}/${name}/src`))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((path) => path.endsWith(".ts") && readFileSync(join(root, path), "utf8").includes("process.platform"));
  expect(sources.map((path) => path.replaceAll("\\", "/"))).toEqual([
    "packages/cli/src/bin/chunk.ts",
    "packages/local/src/platform.ts",
  ]);
});
