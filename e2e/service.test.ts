// The service's files, read by systemd itself and by Python's parsers, and the offer on a terminal. No manager is reached.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import { expect, test } from "vitest";
import { scratchFolder } from "../packages/bridge/test/harness.ts";
import { launchdService } from "../packages/cli/src/service/launchd.ts";
import { logonTask } from "../packages/cli/src/service/logon-task.ts";
import { systemdService } from "../packages/cli/src/service/systemd.ts";
import { managedComputer } from "../packages/cli/test/fake-manager.ts";
import { openDesk } from "./support/desk.ts";

const ODD = `/home/Zoë o'b "q" $HOME \${X} 5%h \\n;&<>`;

function definition(make, dir = ODD) {
  const env = { PATH: `${dir}/node:.`, USERDOMAIN: "R&D", USERNAME: "Zoë", HTTPS_PROXY: "http://a:b%40@p:1" };
  const service = make({ name: "code-compa", home: findHome(dir), launcher: `${dir}/bin/compa`, node: "node", env });
  return service.contents()[service.file];
}

function python(script, input) {
  return JSON.parse(execFileSync("python3", ["-c", `import json, sys\n${script}`], { input, encoding: "utf8" }));
}

test("systemd accepts the unit without a warning, and reads an odd path as it was meant", () => {
  const folder = scratchFolder();
  const file = join(folder, "code-compa.service");
  writeFileSync(file, definition(systemdService));
  const verify = (SYSTEMD_LOG_LEVEL) => {
    const env = { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, LANG: "C.UTF-8", SYSTEMD_LOG_LEVEL };
    return spawnSync("systemd-analyze", ["verify", "--man=no", file], { env, encoding: "utf8" });
  };
  expect(verify("info")).toMatchObject({ status: 0, stdout: "", stderr: "" });
  const { stdout } = verify("debug");
  expect(stdout).toContain(`Environment: PATH=${ODD}/node:/usr/local/bin:`);
  expect(stdout).toContain("Environment: HTTPS_PROXY=http://a:b%40@p:1");
  // It prints the command as a shell would take it, before "$$" becomes "$" at the start.
  const command = /Command Line: (.*)/.exec(stdout)[1];
  const words = execFileSync("/bin/sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" });
  expect(words).toBe(`/bin/sh\n${ODD.replaceAll("$", "$$$$")}/bin/compa\nbridge\n`);
});

test("the launchd agent is a property list that restarts only a bridge that failed", () => {
  const read = "import plistlib\njson.dump(plistlib.loads(sys.stdin.buffer.read()), sys.stdout)";
  expect(python(read, definition(launchdService))).toMatchObject({
    Label: "code-compa",
    ProgramArguments: [`${ODD}/bin/compa`, "bridge"],
    EnvironmentVariables: {
      PATH: `${ODD}/node:/usr/local/bin:/usr/bin:/bin:/usr/sbin`,
      HTTPS_PROXY: "http://a:b%40@p:1",
    },
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
  });
});

test("the logon task is UTF-16 XML for this user alone, and a path that it would expand is refused", () => {
  const read = `from xml.etree.ElementTree import parse
json.dump({e.tag.split("}")[1]: e.text for e in parse(sys.stdin.buffer).iter()}, sys.stdout)`;
  expect(python(read, definition(logonTask))).toMatchObject({
    UserId: "R&D\\Zoë",
    WorkingDirectory: `${ODD}/bin`,
    ExecutionTimeLimit: "PT0S",
  });
  expect(() => definition(logonTask, "/a/%TEMP%")).toThrow("Set COMPA_HOME");
});

function firstRun() {
  const computer = managedComputer("linux");
  const tmux = execFileSync("/bin/sh", ["-c", "command -v tmux"], { encoding: "utf8" }).trim();
  symlinkSync(tmux, join(computer.tools.folder, "tmux"));
  const compa = [process.execPath, join(import.meta.dirname, "../dist/compa.cjs")];
  const twice = ["/bin/sh", "-c", '"$@"; "$@"', "sh", ...compa];
  const desk = openDesk(computer, twice, { env: { COMPA_HEADLESS: "" } });
  return {
    ...computer,
    desk,
    installed: () => existsSync(join(computer.home, ".config/systemd/user/code-compa.service")),
  };
}

test("the first compa offers the service, installs nothing on Enter alone, and does not ask again", async () => {
  const { desk, installed, tools } = firstRun();
  await desk.shows("whenever you log in");
  desk.press("Enter");
  await desk.shows("compa service install");
  desk.press("q");
  await expect.poll(desk.screen).toMatch(/^(?!.*compa service install).*Inbox: nothing waiting/s);
  expect(installed()).toBe(false);
  expect(tools.calls("systemctl")).toEqual(["--user show --property=Version"]);
});

test("the first compa installs the service on a yes, and goes on with the service's bridge", async () => {
  const { desk, installed } = firstRun();
  await desk.shows("whenever you log in");
  desk.press("y");
  desk.press("Enter");
  await desk.shows("The bridge now starts at login.");
  await desk.shows("Scan with");
  await desk.shows("Inbox: nothing waiting");
  expect(installed()).toBe(true);
});
