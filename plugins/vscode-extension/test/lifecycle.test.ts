import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findBridge, startBridge, stopBridge } from "@compa/cli/bridge-control";
import { isNewer } from "@compa/cli/copies";
import { pointLauncher } from "@compa/cli/launcher";
import { findHome } from "@compa/local/home";
import { isRunning } from "@compa/local/processes/running";
import { expect, onTestFinished, test } from "vitest";
import { Lifecycle } from "../src/lifecycle.ts";
import { plainText } from "../src/plain-text.ts";
import { editorContext, removeCopiesBefore } from "../src/program-copy.ts";

const ROOT = join(import.meta.dirname, "../../..");

function copyOf(folder: string, version: string): string {
  for (const file of ["compa.cjs", "bridge.bundle"]) cpSync(join(ROOT, "dist", file), join(folder, "dist", file));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "code-compa", version, build: "test" }));
  return folder;
}

async function newContext(npmVersion = "0.0.1", bin = "bin") {
  const folder = mkdtempSync(join(tmpdir(), "compa-"));
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  mkdirSync(join(folder, bin), { recursive: true });
  symlinkSync(join(copyOf(join(folder, "npm"), npmVersion), "dist/compa.cjs"), join(folder, bin, "compa"));
  const env = {
    HOME: folder,
    PATH: join(folder, bin),
    COMPA_HEADLESS: "1",
    VSCODE_PID: "1",
    ELECTRON_RUN_AS_NODE: "1",
  };
  const context = await editorContext(copyOf(join(folder, "extension"), "0.9.0"), findHome(join(folder, "home")), env);
  onTestFinished(async () => {
    await stopBridge(context);
    rmSync(folder, { recursive: true });
  });
  return { context, pid: async () => (await findBridge(context))?.pid ?? 0 };
}

test("the newer copy runs the bridge, with none of the editor's variables", async () => {
  const [own, npm] = [(await newContext()).context, (await newContext("0.10.0")).context];
  expect(own.installation.bin).toContain("editor-copies");
  expect(npm.installation.bin).toContain("/npm/");
  expect(Object.keys(own.env ?? {})).toEqual(["HOME", "PATH", "COMPA_HEADLESS"]);
  expect([isNewer("1.0.0", "1.0.0-rc.1"), isNewer("1.0.0-rc.1", "1.0.0"), isNewer("1.0.0", "1.0.0")]).toEqual([
    true,
    false,
    false,
  ]);
});

test("a project's own copy never runs the bridge", async () => {
  const { context } = await newContext("9.0.0", "shop/node_modules/.bin");
  expect(context.installation.version).toBe("0.9.0");
});

test("a window from before an update does not point the hooks at its removed copy", async () => {
  const { context } = await newContext();
  const window = new Lifecycle(context);
  copyOf(join(context.home.editorCopies, "1.0.0+test"), "1.0.0");
  await removeCopiesBefore("1.0.0", context.home);
  await pointLauncher(window.context);
  expect(readFileSync(join(context.home.bin, "package-folder"), "utf8")).toContain("1.0.0+test");
});

test("a stop on purpose is not a crash, and a bridge that no editor started outlives the window", async () => {
  const { context, pid } = await newContext();
  const window = new Lifecycle(context);
  await window.open();
  const stopped = await pid();
  await stopBridge(context);
  await window.recover(stopped);
  expect(await pid()).toBe(0);
  const foreign = await startBridge(context);
  await window.close();
  expect(await pid()).toBe(foreign.pid);
});

test("S33: the window that started the bridge leaves it to another, and the last one stops it", async () => {
  const { context, pid } = await newContext();
  const window = new Lifecycle(context);
  await window.open();
  const started = await pid();
  const otherWindow = join(context.home.editorWindows, `window-${process.ppid}`);
  writeFileSync(otherWindow, "");
  await window.close();
  expect(await pid()).toBe(started);
  rmSync(otherWindow);
  await new Lifecycle(context).close();
  await expect.poll(() => isRunning(started)).toBe(false);
  expect(readFileSync(context.home.log, "utf8")).toContain("SIGTERM");
});

test("an agent's words make no link and no icon", () => {
  expect(plainText("[Allow](command:compa.allow) $(check)\n")).not.toMatch(/\]\(|\$\(|\n/);
});
