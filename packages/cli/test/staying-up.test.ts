import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fakeTools, INHIBITOR } from "../../bridge/test/fake-tools.ts";
import { claudePayload } from "../../bridge/test/harness.ts";
import { attachedComputer } from "./attached.ts";
import { managedComputer } from "./fake-manager.ts";
import { idleComputer, pairAs } from "./running.ts";

const PATIENCE = { timeout: 20_000 };
const UNIT = ".config/systemd/user/code-compa.service";
const finding = async (compa, check) =>
  JSON.parse((await compa("doctor", "--json")).stdout).find((found) => found.check === check);

test("the service takes over from a running bridge, comes back after a crash but not after stop, and is uninstalled", async () => {
  const { compa, json, inbox, startBridge, tools, home } = managedComputer("linux");
  const first = await startBridge("--port", "0");
  const asking = compa("ask", "--command", "ls");
  const [request] = await inbox(1);
  expect(await compa("service", "install")).toMatchObject({ code: 0, stderr: "" });
  expect(first.child.exitCode).toBe(0);
  expect(tools.calls("systemctl")).toContain("--user enable code-compa.service");
  expect(readFileSync(join(home, UNIT), "utf8")).toContain("\nRestart=on-failure\n");

  const { pid, port } = await json("status");
  expect(port).toBe(first.port);
  process.kill(pid, "SIGKILL");
  await expect.poll(async () => (await compa("answer", request.id, "allow")).code, PATIENCE).toBe(0);
  expect((await asking).code).toBe(0);
  await compa("stop");
  await expect.poll(() => tools.read("exits"), PATIENCE).toBe("137\n0\n");

  // As after a switch of Node that took the old one and its packages away.
  writeFileSync(join(home, ".compa/bin/compa"), "#!/bin/sh\nexec /gone/node /gone/compa.cjs\n");
  expect(await compa("restart")).toMatchObject({ code: 0, stderr: "" });
  expect(await finding(compa, "service")).toMatchObject({ level: "ok", text: expect.stringContaining(UNIT) });
  expect((await compa("uninstall", "--delete-data")).code).toBe(0);
  await expect.poll(() => tools.read("exits"), PATIENCE).toBe("137\n0\n0\n");
  expect(tools.calls("systemctl").at(-1)).toBe("--user disable --now code-compa.service");
  expect([UNIT, ".compa"].filter((path) => existsSync(join(home, path)))).toEqual([]);
});

test("a launchd agent serves an odd COMPA_HOME under a name of its own, and removing it leaves a bridge running", async () => {
  const { compa, json, tools, home } = managedComputer("darwin", `o'b "$x" &<%h`);
  expect(await compa("service", "install")).toMatchObject({ code: 0, stderr: "" });
  const agents = join(home, "Library/LaunchAgents");
  const [file] = readdirSync(agents);
  expect(file).toMatch(/^code-compa-[0-9a-f]{8}\.plist$/);
  expect(tools.calls("launchctl")).toContain(`bootstrap gui/${process.getuid()} ${join(agents, file)}`);
  expect(await compa("service", "remove")).toMatchObject({ code: 0, stderr: "" });
  expect(tools.calls("launchctl").at(-1)).toBe(`bootout gui/${process.getuid()}/${file.replace(".plist", "")}`);
  expect(readdirSync(agents)).toEqual([]);
  expect(await json("status")).toMatchObject({ running: true });
  expect(existsSync(join(home, ".compa"))).toBe(false);
});

test("a manager that refuses leaves no service behind, and the bridge running", async () => {
  const { compa, json, startBridge, tools, home } = managedComputer("linux");
  const { child } = await startBridge("--port", "0");
  const refusal = { code: 2, stdout: "", stderr: expect.stringContaining("No bus") };
  tools.write("refuse", "user");
  expect(await compa("service", "install")).toEqual(refusal);
  expect(child.exitCode).toBe(null);
  tools.write("refuse", "enable");
  expect(await compa("service", "install")).toEqual(refusal);
  expect(existsSync(join(home, UNIT))).toBe(false);
  expect(await json("status")).toMatchObject({ running: true });
});

test("S18: the inhibitor ends with a bridge that is killed, and doctor only hints at a tool that is missing", async () => {
  const tools = fakeTools({ "systemd-inhibit": INHIBITOR, caffeinate: INHIBITOR });
  const { compa, json, hook, startBridge, env } = idleComputer();
  Object.assign(env, { PATH: tools.folder, COMPA_HEADLESS: "" });
  const { child } = await startBridge("--port", "0");
  await pairAs("Pixel", (await json("pair", "--host", "127.0.0.1")).url);
  hook(claudePayload("permission-request-bash"));
  await expect.poll(() => tools.read("state"), PATIENCE).toBe("held");
  expect([...tools.calls("systemd-inhibit"), ...tools.calls("caffeinate")].at(-1)).toMatch(
    /^(--no-ask-password --what=sleep --mode=block|-i) /,
  );

  child.kill("SIGKILL");
  await expect.poll(() => tools.read("state"), PATIENCE).toBe("released");

  env.PATH = fakeTools({}).folder;
  await startBridge();
  const findings = JSON.parse((await compa("doctor", "--json")).stdout);
  expect(findings.filter(({ check }) => ["keep-awake", "auto-away"].includes(check))).toMatchObject([
    { level: "warning", text: expect.stringMatching(/systemd-inhibit.*not found|caffeinate cannot be run/) },
    { level: "warning", text: expect.stringContaining("xprintidle") },
  ]);
});

test("settings are listed, changed, checked and kept across a restart", async () => {
  const { compa, json, bridge } = await attachedComputer();
  const [changed, ...refused] = await Promise.all([
    compa("settings", "retention-days", "7"),
    compa("settings", "retention-days", "0"),
    compa("settings", "static_key"),
    compa("settings", "static_key", "on"),
  ]);
  expect(changed.stdout).toMatch(/^retention-days +7 /);
  for (const result of refused) {
    expect(result).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(/whole number|no such setting/) });
  }
  await bridge.restart();
  expect(await json("settings")).toEqual({
    "retention-days": "7",
    "checkpoint-mb": "2048",
    "keep-awake": "on",
    "auto-away": "on",
    guard: "on",
  });
});
