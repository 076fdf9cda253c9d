import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { Presence } from "../src/inbox/presence.ts";
import { openDatabase } from "../src/journal/database.ts";
import { Journal } from "../src/journal/journal.ts";
import { Settings } from "../src/journal/settings.ts";
import { AutoAway } from "../src/upkeep/auto-away.ts";
import { IdleReader } from "../src/upkeep/idle-reader.ts";
import { pairPhone } from "./devices-rig.ts";
import { fakeTools, INHIBITOR } from "./fake-tools.ts";
import { claudePayload, scratchFolder, startTestBridge } from "./harness.ts";

const PATIENCE = { timeout: 10_000 };
const BUS = { DBUS_SESSION_BUS_ADDRESS: "unix:path=/nowhere" };
const REPLY = "method return time=1799064000.1 sender=:1.20 -> destination=:1.91 serial=805 reply_serial=2";
const NO_SERVICE = "echo 'Error org.freedesktop.DBus.Error.ServiceUnknown' >&2; exit 1";
const onBus = (service, line) =>
  `case "$*" in *${service}*) printf '${REPLY}\\n   ${line}\\n';; *) ${NO_SERVICE};; esac`;
const IOREG = `+-o IOHIDSystem  <class IOHIDSystem, id 0x100000431>
    | {
    |   "HIDIdleTimeDelta" = 7
    |   "HIDIdleTime" = 130500000000
    | }`;

function readerOn(platform, scripts, env = {}) {
  const tools = fakeTools(scripts);
  const reader = new IdleReader({ platform, env: { PATH: tools.folder, ...env } });
  onTestFinished(() => reader.rest());
  return { tools, reader };
}

test.each([
  ["GNOME", "linux", { "dbus-send": onBus("Mutter", "uint64 130500") }, BUS, 130_500],
  ["KDE", "linux", { "dbus-send": onBus("ScreenSaver", "uint32 130500") }, BUS, 130_500],
  ["X11", "linux", { "dbus-send": NO_SERVICE, xprintidle: "echo 130500" }, { ...BUS, DISPLAY: ":0" }, 130_500],
  ["macOS", "darwin", { ioreg: `echo '${IOREG}'` }, {}, 130_500],
  ["Windows", "win32", { "powershell.exe": "while read line; do printf '130500\\r\\n'; done" }, {}, 130_500],
  ["Windows with no desktop", "win32", { "powershell.exe": "while read line; do echo -1; done" }, {}, undefined],
  ["XWayland", "linux", { xprintidle: "echo 130500" }, { DISPLAY: ":0", WAYLAND_DISPLAY: "wayland-0" }, undefined],
  ["a server", "linux", { "dbus-send": onBus("Mutter", "uint64 1"), xprintidle: "echo 1" }, {}, undefined],
  ["a tool that prints nonsense", "linux", { xprintidle: "echo error 130500" }, { DISPLAY: ":0" }, undefined],
  ["a missing tool", "darwin", {}, {}, undefined],
])("the idle time on %s", async (_, platform, scripts, env, idle) => {
  expect(await readerOn(platform, scripts, env).reader.read()).toBe(idle);
});

test("later readings skip the tools that failed, and start PowerShell no second time", async () => {
  const x11 = readerOn("linux", { "dbus-send": NO_SERVICE, xprintidle: "echo 5" }, { ...BUS, DISPLAY: ":0" });
  const windows = readerOn("win32", { "powershell.exe": "n=0; while read line; do n=$((n+1)); echo $n; done" });
  for (const count of [1, 2, 3]) expect([await x11.reader.read(), await windows.reader.read()]).toEqual([5, count]);
  expect(x11.tools.calls("dbus-send")).toHaveLength(2);
});

/** The real switch, with a desk and a clock that the test moves. */
async function openDesk() {
  const database = await openDatabase(`${scratchFolder()}/journal.db`);
  onTestFinished(() => database.close());
  database.exec("PRAGMA synchronous = OFF");
  const settings = new Settings(database);
  const presence = new Presence(new Journal(database, settings, console), settings);
  const desk = { presence, now: 1e9, inputAt: 1e9, readings: 0, reports: true, wanted: true };
  const read = async () => (++desk.readings && desk.reports ? desk.now - desk.inputAt : undefined);
  const autoAway = new AutoAway({ read, rest() {} }, presence, () => desk.now);
  return Object.assign(desk, {
    async pass(seconds, { typing = false } = {}) {
      for (let second = 0; second < seconds; second++) {
        desk.now += 1000;
        if (typing) desk.inputAt = desk.now;
        await autoAway.review(desk.wanted);
      }
      return presence.away;
    },
  });
}

test("an hour of typing takes 30 readings, and Away follows 2 minutes after the last key", async () => {
  const desk = await openDesk();
  expect(await desk.pass(3600, { typing: true })).toBe(false);
  expect(desk.readings).toBe(30);
  expect([await desk.pass(119), await desk.pass(1)]).toEqual([false, true]);
});

test("an Away that turned on by itself ends when nothing could notice a return", async () => {
  for (const change of [{ reports: false }, { wanted: false }]) {
    const desk = await openDesk();
    expect(await desk.pass(121)).toBe(true);
    expect(await Object.assign(desk, change).pass(5)).toBe(false);
  }
});

test("under any input, Away is on by the switch, or after 2 idle minutes, and off within 5 s of a return", async () => {
  const desk = await openDesk();
  let chosen = false;
  let seenAt = desk.now;
  const step = fc.tuple(fc.constantFrom("key", "key", "on", "off"), fc.integer({ min: 5, max: 200 }));
  const holds = fc.asyncProperty(step, async ([act, seconds]) => {
    if (act === "key") desk.inputAt = desk.now;
    else {
      chosen = act === "on";
      desk.presence.set(chosen, desk.now);
    }
    if (act !== "on") seenAt = desk.now;
    expect(await desk.pass(seconds)).toBe(chosen || desk.now - seenAt >= 120_000);
  });
  await fc.assert(holds, { seed: 14, numRuns: 300, endOnFailure: true });
});

async function bridgeOnMac() {
  const tools = fakeTools({ caffeinate: INHIBITOR, ioreg: 'cat "$here/idle"' });
  const bridge = await startTestBridge();
  const options = { desktop: { platform: "darwin", env: { PATH: tools.folder } } };
  await bridge.restart(options);
  // A change of a setting is followed at once by a review, which saves waiting for the next.
  const set = (name, value) => bridge.owner.bridge.changeSetting({ name, value });
  return { tools, bridge, set, restart: () => bridge.restart(options) };
}

test("Away follows the desk and its setting, and is still automatic after a restart", async () => {
  const { tools, bridge, set, restart } = await bridgeOnMac();
  const away = () => expect.poll(async () => (await bridge.owner.bridge.getStatus({})).away, PATIENCE);
  tools.write("idle", IOREG);
  await bridge.hook(claudePayload("pre-tool-use-bash"));
  await set("auto-away", "on");
  await pairPhone(bridge);
  await away().toBe(true);
  await set("auto-away", "off");
  await away().toBe(false);
  await set("auto-away", "on");
  await away().toBe(true);
  tools.write("idle", '"HIDIdleTime" = 1000');
  await restart();
  await away().toBe(false);
});

test("S18: the computer is kept awake while a session works or waits, and not once it is done, stuck or switched off", async () => {
  const { tools, bridge, set } = await bridgeOnMac();
  const state = async (expected) => {
    await set("auto-away", "off");
    await expect.poll(() => tools.read("state"), PATIENCE).toBe(expected);
  };
  const play = (name) =>
    bridge.hook(claudePayload(name, { session_id: "s" }), { environment: { CLAUDE_PID: `${process.pid}` } });
  await pairPhone(bridge);
  await play("user-prompt-submit");
  await state("held");
  await set("keep-awake", "off");
  await state("released");
  await set("keep-awake", "on");
  await state("held");
  bridge.advance(2 * 3600_000);
  await state("released");
  const { request } = await play("permission-request-bash");
  await state("held");
  bridge.advance(3 * 3600_000);
  await set("keep-awake", "on");
  await bridge.answer(request, "allow");
  await play("stop");
  await state("released");
  expect(tools.calls("caffeinate")).toEqual(["-i cat", "-i cat", "-i cat"]);
});

test("no tool runs while no device is paired", async () => {
  const { tools, bridge, set } = await bridgeOnMac();
  await bridge.hook(claudePayload("permission-request-bash"));
  await set("keep-awake", "on");
  // The check runs each tool once, after anything that the review would have started.
  await bridge.owner.bridge.checkDesktop({});
  expect([tools.calls("caffeinate").length, tools.calls("ioreg").length]).toEqual([1, 1]);
});
