// The interactive commands, in a real terminal of 80 by 24.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pair, parseOffer } from "@compa/client";
import { nodeRuntime } from "@compa/client/node-runtime";
import { expect, onTestFinished, test } from "vitest";
import { version } from "../package.json";
import { startPushService } from "../packages/bridge/test/push-services.ts";
import { idleComputer, OLD_VERSION, pairAs, upgradedComputer } from "../packages/cli/test/running.ts";
import { COMPUTER_ADDRESS } from "./support/network.ts";

const ROOT = join(import.meta.dirname, "..");
const THEMES = { dark: { ink: 200, paper: 30 }, light: { ink: 30, paper: 250 } };
const PALETTE = { 16: 0, 231: 255 };
const SCALE = 6;

/** What a camera would see of a screen, as a greyscale image. Letters are drawn as blots. */
function photograph(ansi, theme) {
  let { ink, paper } = theme;
  const rows = ansi.split("\n").flatMap((line) => {
    const halves = [[], []];
    for (const piece of line.split("\x1b").map((part, index) => (index ? part : `[999m${part}`))) {
      const [, codes, text] = /^\[([\d;]*)m(.*)$/.exec(piece);
      if (codes.startsWith("38;5;")) ink = PALETTE[codes.slice(5)];
      if (codes.startsWith("48;5;")) paper = PALETTE[codes.slice(5)];
      if (["0", "39"].includes(codes)) ink = theme.ink;
      if (["0", "49"].includes(codes)) paper = theme.paper;
      for (const cell of text) {
        halves[0].push(" ▄".includes(cell) ? paper : ink);
        halves[1].push(" ▀".includes(cell) ? paper : ink);
      }
    }
    return halves;
  });
  const side = 90 * SCALE;
  const pixel = (index) =>
    rows[Math.floor(index / side / SCALE) - 5]?.[Math.floor((index % side) / SCALE) - 5] ?? theme.paper;
  return Buffer.concat([
    Buffer.from(`P5 ${side} ${side} 255\n`),
    Uint8Array.from({ length: side * side }, (_, index) => pixel(index)),
  ]);
}

function openTerminal({ home, workspace, env }, args = "") {
  const socket = join(home, "tmux");
  const tmux = (...words) =>
    execFileSync("tmux", ["-u", "-S", socket, ...words], { cwd: workspace, env, encoding: "utf8" });
  const command = `"${process.execPath}" "${ROOT}/dist/compa.cjs" ${args}; echo "exit $?"; cat`;
  tmux("new-session", "-d", "-x", "80", "-y", "24", command);
  onTestFinished(() => tmux("kill-server"));
  return {
    press: (...keys) => tmux("send-keys", ...keys),
    shows: (text) => expect.poll(() => tmux("capture-pane", "-p", "-J")).toContain(text),
    scan(theme = THEMES.dark) {
      const image = join(home, "screen.pgm");
      writeFileSync(image, photograph(tmux("capture-pane", "-p", "-e"), theme));
      return execFileSync("zbarimg", ["--quiet", "--raw", "--nodbus", image], { encoding: "utf8" }).trim();
    },
  };
}

function withClaudeCode(computer) {
  mkdirSync(join(computer.home, ".claude"));
  return join(computer.home, ".claude", "settings.json");
}

test("S9: compa connects an agent on a yes, and shows a code that scans on dark and light, for any address", async () => {
  const computer = idleComputer();
  const settings = withClaudeCode(computer);
  const terminal = openTerminal(computer);
  await terminal.shows("Found Claude Code");
  terminal.press("y", "Enter");
  await terminal.shows(`Address: ${COMPUTER_ADDRESS} (1 of 2)`);
  expect(readFileSync(settings, "utf8")).toContain("compa-hook");
  const url = terminal.scan();
  expect(url).toContain(`http://${COMPUTER_ADDRESS}:`);
  expect(terminal.scan(THEMES.light)).toBe(url);
  terminal.press("a");
  await terminal.shows("Address: 172.17.0.1 (2 of 2)");
  await pairAs("Pixel 8", terminal.scan());
  await terminal.shows("Paired with Pixel 8.");
});

test("after the first pairing compa offers ntfy, sends nothing without a yes, and ends in a test push", async () => {
  const [computer, service] = [idleComputer(), await startPushService()];
  await computer.compa("notify", "server", "ntfy", service.url);
  const terminal = openTerminal(computer);
  await terminal.shows("Scan with");
  const url = terminal.scan();
  await pair(parseOffer(url), "Pixel 8", { ...nodeRuntime, pageOrigin: new URL(url).origin });
  await terminal.shows("A plain-HTTP page cannot buzz a locked phone.");
  expect(await computer.json("notify")).toEqual([]);
  terminal.press("n");
  await terminal.shows("press Enter for a test push");
  const topic = terminal.scan();
  expect(service.attempts).toBe(0);
  terminal.press("Enter");
  expect(service.url + (await service.push(1)).path).toBe(topic);
  await terminal.shows("Inbox: nothing waiting");
  terminal.press("q");
  await terminal.shows("exit 0");
});

test("compa connects nothing on Enter alone, follows the inbox across a restart, and leaves the bridge running", async () => {
  const computer = idleComputer();
  const settings = withClaudeCode(computer);
  const terminal = openTerminal(computer);
  await terminal.shows("[y/N]");
  terminal.press("Enter");
  await terminal.shows("Inbox: nothing waiting");
  expect(existsSync(settings)).toBe(false);
  const asking = computer.compa("ask", "--command", "make \x1b[2Jdeploy");
  await terminal.shows("make <U+001B>[2Jdeploy");
  await computer.compa("stop");
  await terminal.shows("The bridge is not running");
  await computer.compa("restart");
  await terminal.shows("Inbox: 1 waiting");
  await terminal.shows("Scan with");
  await computer.compa("answer", (await computer.inbox(1))[0].id, "allow");
  await terminal.shows("Allowed by the command line");
  expect((await asking).code).toBe(0);
  await pairAs("Pixel 8", terminal.scan());
  terminal.press("q");
  await terminal.shows("exit 0");
  expect(await computer.json("status")).toMatchObject({ running: true });
});

test("with no terminal, compa prints a code and the other addresses, connects nothing and exits", async () => {
  const computer = idleComputer();
  const settings = withClaudeCode(computer);
  const { code, stdout } = await computer.spawnCompa([], "y\n").done;
  expect(code).toBe(0);
  expect(stdout).toMatch(/█.*http:\/\/192\.168\.77\.2:.*172\.17\.0\.1.*compa connect claude-code/s);
  expect(existsSync(settings)).toBe(false);
  expect((await computer.compa("doctor")).stdout).toMatch(/^warning +arrivals +No other machine has connected/m);
});

test("the demo shows the code first, and begins once a phone is paired", async () => {
  const computer = idleComputer();
  const terminal = openTerminal(computer, "demo");
  await terminal.shows("Scan with");
  expect(await computer.json("inbox")).toEqual([]);
  await pairAs("Pixel 8", terminal.scan());
  await terminal.shows("1 of 4. A command is waiting");
});

test("S17: on a terminal, a bridge of another version is restarted on a yes", async () => {
  const computer = await upgradedComputer();
  const terminal = openTerminal(computer, "status");
  await terminal.shows("Restart the bridge now?");
  expect(await computer.json("status")).toMatchObject({ version: OLD_VERSION });
  terminal.press("y", "Enter");
  await terminal.shows(`The bridge is running: version ${version}`);
});

test("connect asks about each agent that it finds, and about a setting before it changes it", async () => {
  const computer = idleComputer();
  const settings = withClaudeCode(computer);
  mkdirSync(join(computer.home, ".copilot"));
  const terminal = openTerminal(computer, "connect");
  await terminal.shows("Found Claude Code");
  terminal.press("n", "Enter");
  await terminal.shows("Found Copilot CLI");
  terminal.press("y", "Enter");
  await terminal.shows("experimental mode? [y/N]");
  expect(existsSync(join(computer.home, ".copilot", "settings.json"))).toBe(false);
  terminal.press("y", "Enter");
  await terminal.shows("exit 0");
  expect(readFileSync(join(computer.home, ".copilot", "settings.json"), "utf8")).toContain("experimental");
  expect(existsSync(settings)).toBe(false);
});
