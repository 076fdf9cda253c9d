import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { newComputer } from "../support/computer.ts";
import { runCommand, startCodeServer } from "./code-server.ts";

const ARTIFACTS = join(import.meta.dirname, "../artifacts");

function editorWindow(page) {
  const button = (name) => page.locator(".editor-actions").getByRole("button", { name });
  return {
    page,
    button,
    status: page.locator(".statusbar-item[id$='compa.status']"),
    run: (title) => runCommand(page, title),
    /** Answers the input box or list that is open. */
    async type(text) {
      await page.locator(".quick-input-box input").fill(text);
      await page.keyboard.press("Enter");
    },
    /** The content of the webview that was opened last. */
    webview: () => page.locator("iframe.webview.ready").last().contentFrame().frameLocator("#active-frame"),
    /** Clicks the open request's Allow, which does nothing just after the inbox has changed, until `worked`. */
    async allow(worked) {
      await button("Allow").waitFor();
      const tried = async () =>
        (await worked()) ||
        button("Allow")
          .click({ timeout: 1000 })
          .catch(() => {});
      await expect.poll(tried, { interval: 700 }).toBe(true);
    },
    choice: (text) => page.locator(".quick-input-list .monaco-list-row", { hasText: text }),
    line: (text) => page.locator(".editor-instance .view-line", { hasText: text }).first(),
    toast: (text) => page.locator(".notification-toast", { hasText: text }),
    row: (text) => page.locator(".sidebar .monaco-list-row", { hasText: text }),
    async screenshot(name) {
      mkdirSync(ARTIFACTS, { recursive: true });
      await page.screenshot({ path: join(ARTIFACTS, `${name}.png`) });
    },
  };
}

/** A PATH with the system's programs, but for Node's. */
function pathWithoutNode(home) {
  const folder = join(home, "system-programs");
  mkdirSync(folder);
  for (const name of readdirSync("/usr/bin").filter((each) => !/^(node|nodejs|npm|npx|compa)$/.test(each)))
    symlinkSync(join("/usr/bin", name), join(folder, name));
  // The editor asks a login shell, for which /etc/profile has set another.
  writeFileSync(join(home, ".profile"), `PATH=${folder}\n`);
  return folder;
}

/** A computer with code-server and the packaged extension on it. All of it ends with the test. */
export async function newEditor({ settings = {}, env = {} } = {}) {
  const computer = newComputer();
  const server = await startCodeServer({ ...computer.env, PATH: pathWithoutNode(computer.home), ...env }, settings);
  onTestFinished(async ({ task }) => {
    const pages = task.result?.state === "fail" ? server.context.pages() : [];
    for (const [index, page] of pages.entries()) await editorWindow(page).screenshot(`editor-failed-${index}`);
    await server.close();
    await computer.compa("stop");
  });
  return { ...server, computer, open: async (folder = computer.workspace) => editorWindow(await server.open(folder)) };
}
