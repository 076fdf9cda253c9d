// Each way to get the program, starting from the last commit and ending in a scratch folder.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ownerClient } from "@compa/client/node";
import { nodeRuntime } from "@compa/client/node-runtime";
import { findHome } from "@compa/local/home";
import { expect, onTestFinished, test } from "vitest";
import { claudePayload } from "../packages/bridge/test/harness.ts";
import { pairFrom } from "../packages/bridge/test/routes-rig.ts";
import { idOf, openTerminal, watch } from "../packages/bridge/test/terminal-rig.ts";
import { newComputer } from "./support/computer.ts";

const ROOT = join(import.meta.dirname, "..");
const MAX_INSTALL_BYTES = 60_000_000;

/** Runs with the user's own npm settings, but without what `npm run` adds, such as this checkout's programs. */
function run(cwd, program, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|userconfig|cache)$)/.test(name)),
  );
  env.PATH = env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":");
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26 });
}

function freshClone({ home }) {
  run(home, "git", "clone", "--quiet", ROOT, "clone");
  return join(home, "clone");
}

async function expectMainJob(computer, prefix) {
  const installed = join(prefix, "lib/node_modules/code-compa");
  expect(lstatSync(installed).isDirectory()).toBe(true);
  expect(existsSync(join(installed, "dist/THIRD-PARTY-LICENSES.txt"))).toBe(true);
  const bytes = Number.parseInt(run(prefix, "du", "--summarize", "--bytes", "."), 10);
  console.log(`Installed: ${(bytes / 1e6).toFixed(1)} MB`);
  expect(bytes).toBeLessThanOrEqual(MAX_INSTALL_BYTES);

  const compa = async (...args) => (await computer.start(join(prefix, "bin/compa"), args).done).stdout;
  onTestFinished(() => compa("stop"));
  await compa("connect", "claude-code");
  const { url } = JSON.parse(await compa("pair", "--host", "127.0.0.1", "--json"));
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text());
  expect((await fetch(new URL(script, url))).status).toBe(200);

  const { hooks } = JSON.parse(readFileSync(join(computer.home, ".claude/settings.json"), "utf8"));
  const payload = JSON.stringify(claudePayload("permission-request-bash"));
  const hook = computer.start("sh", ["-c", hooks.PermissionRequest[0].hooks[0].command], payload);
  const inbox = async () => JSON.parse(await compa("inbox", "--json"));
  await expect.poll(inbox).toHaveLength(1);
  await compa("answer", (await inbox())[0].id, "allow");
  expect((await hook.done).stdout).toContain('"behavior":"allow"');

  // ripgrep is in an optional dependency for each platform.
  const { workspaces } = ownerClient(findHome(join(computer.home, ".compa")));
  expect((await workspaces.searchFiles({ workspace: join(installed, "docs"), query: "ripgrep" })).hits).not.toEqual([]);

  // So is the terminal's binary.
  await workspaces.addRoot({ folder: computer.workspace });
  const phone = await pairFrom(url, nodeRuntime);
  await compa("devices", "terminal", idOf(phone), "on");
  const { terminal } = await phone.connection.call(openTerminal, { key: "key", workspace: computer.workspace });
  const { end, shows } = watch(phone, terminal.id);
  end.type("echo installed-$((1+1))\r");
  await shows("installed-2");
}

test("a fresh clone shows the QR code after npm start alone, and its packed tarball does the main job", async () => {
  const computer = newComputer();
  const clone = freshClone(computer);
  // Only the install needs the registry. The bridge gets a network of its own, since a QR code opens it to the network.
  run(clone, "npm", "start", "--", "--version");
  const wifi =
    "ip link set lo up; ip link add wlan0 up type veth peer name peer0; ip link set peer0 up; ip address add 192.168.77.2/24 dev wlan0";
  const started = await computer.start("unshare", [
    "--net",
    "--map-root-user",
    "sh",
    "-c",
    `${wifi}; cd ../clone; npm start --no-update-notifier; node dist/compa.cjs stop`,
  ]).done;
  expect(started.stdout).toMatch(/█.*http:\/\/192\.168\.77\.2:/s);
  expect(run(clone, "git", "status", "--porcelain")).toBe("");

  rmSync(join(clone, "dist"), { recursive: true });
  const tarball = run(clone, "npm", "pack", "--silent", "--pack-destination", computer.home).trim();
  rmSync(clone, { recursive: true });
  const prefix = join(computer.home, "prefix");
  run(computer.home, "npm", "install", "--global", "--prefix", prefix, `./${tarball}`);
  await expectMainJob(computer, prefix);
});

test("installed from a git URL, and again over itself, compa does the main job", async () => {
  const computer = newComputer();
  const prefix = join(computer.home, "prefix");
  const source = `git+${pathToFileURL(freshClone(computer))}`;
  for (const _ of ["first", "again"]) run(computer.home, "npm", "install", "--global", "--prefix", prefix, source);
  await expectMainJob(computer, prefix);
});
