// A real editor with the package installed, for the tests and the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const VSIX = join(import.meta.dirname, "../../dist/code-compa.vsix");
const PREFIX =
  process.env.CODE_SERVER_DIR ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "code-compa-ci/editor");
const NODE = join(PREFIX, "bin/node");
const ENTRY = join(PREFIX, "share/code-server/out/node/entry.js");

const QUIET = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "telemetry.telemetryLevel": "off",
  "window.autoDetectColorScheme": true,
  "security.workspace.trust.enabled": false,
};

/** `env.HOME` is a scratch folder, which gets all of the editor's files. */
export async function startCodeServer(env, settings = {}) {
  if (!existsSync(ENTRY)) throw new Error(`There is no code-server in ${PREFIX}. CONTRIBUTING.md says how to get it.`);
  const data = join(env.HOME, "editor-data");
  const extensions = join(env.HOME, "editor-extensions");
  /** Replaces the person's settings. Those of machine scope count only in the server's own file. */
  const configure = (values) => {
    for (const scope of ["User", "Machine"]) {
      mkdirSync(join(data, scope), { recursive: true });
      writeFileSync(join(data, scope, "settings.json"), JSON.stringify({ ...QUIET, ...settings, ...values }));
    }
  };
  configure({});
  const common = [ENTRY, "--user-data-dir", data, "--extensions-dir", extensions];
  execFileSync(NODE, [...common, "--install-extension", VSIX], { env });
  const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const server = spawn(NODE, [...common, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  const url = await new Promise((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => {
      const address = /HTTP server listening on (\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    exited.then(() => reject(new Error("code-server ended before it listened.")));
  });
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, env, args: ["--disable-gpu"] });
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  context.setDefaultTimeout(60_000);
  return {
    context,
    extensions,
    configure,
    async open(folder) {
      const page = await context.newPage();
      await page.goto(`${url}?folder=${encodeURIComponent(folder)}`);
      await page.locator(".statusbar-item[id$='compa.status']").waitFor({ timeout: 120_000 });
      return page;
    },
    async close() {
      await browser.close();
      // Its whole group, which holds the extension hosts.
      process.kill(-server.pid, "SIGKILL");
      await exited;
    },
  };
}

/** Runs a command by its title in the palette. */
export async function runCommand(page, title) {
  await page.bringToFront();
  await page.locator(".command-center-center").click();
  await page.locator(".quick-input-box input").fill(`>${title}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
}
