import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { version } from "../../package.json";
import { firstLine } from "../support/computer.ts";
import { startModel } from "../support/model.ts";
import { newEditor } from "./support.ts";

const ROOT = join(import.meta.dirname, "../..");
const QUESTIONS = join(ROOT, "packages/bridge/test/payloads/claude-code/permission-request-ask-user-question.json");
const SECRET = `ghp_${"a1B2".repeat(9)}`;

/** As an earlier version of the extension would have left it running. */
async function startOlderBridge(computer) {
  const copy = join(computer.home, ".compa/editor-copies/0.0.1+old");
  mkdirSync(copy, { recursive: true, mode: 0o700 });
  cpSync(join(ROOT, "dist"), join(copy, "dist"), { recursive: true, filter: (path) => !path.endsWith(".vsix") });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  writeFileSync(join(copy, "package.json"), JSON.stringify({ name: "code-compa", version: "0.0.1" }));
  const bin = join(copy, "dist/compa.cjs");
  writeFileSync(bin, readFileSync(bin, "utf8").replace(`"${version}"`, '"0.0.1"'));
  await firstLine(computer.start(process.execPath, [bin, "bridge"]).child);
  return copy;
}

async function replaceOlderBridge(window, computer, copy) {
  await window.toast("is version 0.0.1").getByRole("button", { name: "Restart Bridge" }).click();
  await expect.poll(() => existsSync(copy)).toBe(false);
  expect((await computer.json("status")).version).toBe(version);
  expect(readFileSync(join(computer.home, ".compa/bin/compa-hook"), "utf8")).toContain(`editor-copies/${version}+`);
}

async function denyUntrustedThenTrust(window, computer) {
  const asked = computer.spawnCompa(["ask", "--command", `echo hi${" ".repeat(300)}; make deploy`]);
  await expect.poll(() => window.status.innerText()).toContain("1 waiting");
  await window.status.click();
  await window.row("Risk:").click();
  await window.button("Deny").waitFor();
  await expect.poll(async () => (await window.line("deploy").innerText()).length, "wrapped").toBeLessThan(200);
  expect(await window.button("Allow").count()).toBe(0);
  await window.button("Answer…").click();
  await window.choice("Allow").first().click();
  const refusal = window.toast("is off in Restricted Mode");
  await refusal.waitFor();
  await window.screenshot("editor-restricted");
  await window.button("Deny").click();
  expect((await asked.done).code).toBe(1);
  await refusal.getByRole("button", { name: "Manage Trust" }).click();
  const trust = window.page.locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ });
  await trust.first().click();
  await window.page.locator(".workspace-trust-editor.trusted").waitFor();
  await window.page.locator(".monaco-modal-editor-block .codicon-close:visible").last().click();
}

async function doubleClickAllowsOne(window, computer) {
  const first = computer.spawnCompa(["ask", "--command", "make one"]);
  await window.row(/^make one/).click();
  await window.page.locator(".tab", { hasText: "Request" }).dblclick();
  const second = computer.spawnCompa(["ask", "--command", "make two"]);
  await window.row(/^make two/).click();
  await window.line("two").waitFor();
  // The second click of a pair, at the moment that the first request's tab has taken the place of the other.
  await window.page.evaluate(() => {
    const timer = setInterval(() => {
      if (document.querySelectorAll(".tab[data-resource-name^=Request]").length > 1) return;
      if (!document.querySelector(".editor-instance .view-lines")?.textContent.includes("make\u00a0one")) return;
      const allow = document.querySelector(".editor-actions [aria-label^=Allow]");
      if (allow) clearInterval(timer);
      allow?.click();
    }, 10);
  });
  const { id } = (await computer.inbox(2)).find((each) => JSON.stringify(each).includes("make two"));
  await computer.compa("answer", id, "allow");
  await second.done;
  await window.toast("the inbox changed as you clicked").waitFor();
  await window.button("Deny").click();
  expect((await first.done).code).toBe(1);
}

async function steerATurnAndUndoIt(window, computer) {
  const session = { session_id: "s1", cwd: computer.workspace };
  const env = { CLAUDE_CODE_MESSAGING_SOCKET: join(computer.home, "inbox.sock"), CLAUDE_CODE_MESSAGING_TOKEN: "t" };
  const received = [];
  const inbox = createServer(async (socket) => received.push(await text(socket)));
  inbox.listen(env.CLAUDE_CODE_MESSAGING_SOCKET);
  onTestFinished(() => inbox.close());
  const hook = (hook_event_name, more = {}) => computer.hook({ ...session, hook_event_name, ...more }, env).done;
  const price = join(computer.workspace, "price.js");
  writeFileSync(price, "0.2\n");
  await hook("UserPromptSubmit", { prompt: "Fix the tax" });
  await expect.poll(() => computer.json("checkpoints")).toHaveLength(1);

  const { tool_name, tool_input } = JSON.parse(readFileSync(QUESTIONS, "utf8"));
  const asked = hook("PermissionRequest", { tool_name, tool_input });
  await window.row("Which database").last().click();
  await window.button("Answer…").click();
  await window.choice("Answer each question").click();
  await window.choice("Type an answer").click();
  await window.page.locator(".quick-input-message:visible").waitFor();
  await window.type("DuckDB");
  await window.choice("Lint").click();
  await window.screenshot("editor-question");
  await window.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  expect(Object.values(JSON.parse((await asked).stdout).hookSpecificOutput.decision.updatedInput.answers)).toEqual([
    "DuckDB",
    "Lint",
  ]);

  await window.row("Fix the tax").hover();
  await window.row("Fix the tax").getByRole("button", { name: "Send a Follow-up" }).click();
  await window.page.getByText("The agent's next prompt").waitFor();
  await window.type("Changelog too");
  await window.page.getByText("when the follow-up is delivered").waitFor();
  writeFileSync(price, "0.21\n");
  await hook("Stop", { last_assistant_message: "See [this](command:compa.pair)." });
  await expect.poll(() => received.join()).toContain("Changelog too");
  await window.row("Fix the tax").click();
  await window.line("[this](command:compa.pair)").waitFor();
  await window.screenshot("editor-timeline");
  await hook("UserPromptSubmit", { prompt: "Go on" });
  await window.row("Fix the tax").hover();
  await window.row("Fix the tax").getByRole("button", { name: "Interrupt" }).click();
  await expect.poll(() => computer.json("sessions")).toMatchObject([{ stopping: true }]);
  await hook("SessionEnd");

  await window.run("Code Compa: Undo an Agent's Changes");
  await window.choice("Fix the tax").click();
  await window.choice("price.js").waitFor();
  await window.page.getByPlaceholder("Commits and pushes stay").waitFor();
  await window.screenshot("editor-undo");
  await window.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await window.toast("Changed 1 file").waitFor();
  expect(readFileSync(price, "utf8")).toBe("0.2\n");
}

async function tellOfFailures(window, computer) {
  const told = async () => {
    const { id } = (await computer.json("sessions")).find(({ agent }) => agent === "mcp") ?? {};
    return id ? (await computer.compa("sessions", "show", id)).stdout : "";
  };
  await window.run("Tasks: Run Build Task");
  await expect.poll(told).toContain("Failed with exit code 1: deploy");
  await window.run("Terminal: Create New Terminal");
  await window.page.locator(".terminal-wrapper.active .terminal-command-decoration").first().waitFor();
  await window.page.keyboard.type(`ls ${SECRET}\n`);
  await expect.poll(told).toContain("Failed with exit code 2: ls");
  expect(await told()).not.toContain(SECRET);
}

/** In the terminal that is open. */
async function runCodraWithNoNode(window, computer) {
  const check = 'echo "node=$(command -v node) key=$ANTHROPIC_API_KEY" >proof.txt';
  const plan = { summary: "Prove it.", steps: ["Look"], files: [], checks: [check] };
  const model = await startModel(computer, [{ tool: "plan", input: plan }, { text: "Done." }]);
  const enter = async (command, name) => {
    await window.page.locator(".terminal-wrapper.active").click();
    await window.page.keyboard.type(`${command} >~/draft 2>&1; mv ~/draft ~/${name}\n`);
  };
  const printed = (name) => readFileSync(join(computer.home, name), "utf8");
  await enter("compa agent hello", "first");
  await expect.poll(() => printed("first")).toContain("No model is set up");
  await enter(`ANTHROPIC_API_KEY=key-of-a-test ANTHROPIC_BASE_URL=${model.url} compa agent Go`, "run");
  await expect.poll(() => window.status.innerText()).toContain("1 waiting");
  await computer.compa("answer", (await computer.inbox(1))[0].id, "allow");
  await window.row(/^echo/).click();
  await window.screenshot("editor-codra");
  await window.allow(() => existsSync(join(computer.workspace, "proof.txt")));
  await expect.poll(() => printed("run")).toContain("1 of 1 check passed");
  expect(readFileSync(join(computer.workspace, "proof.txt"), "utf8")).toBe("node= key=\n");
  const { id } = (await computer.json("sessions")).find(({ agent }) => agent === "codra");
  await computer.compa("sessions", "stop", id);
}

test("one window, from an update and Restricted Mode through a turn, failures, Codra and the relay, to stopping the bridge", async () => {
  const editor = await newEditor({
    settings: {
      "compa.notifyPhone.failedTasks": true,
      "compa.notifyPhone.failedCommands": true,
      "compa.showNotifications": false,
      "security.workspace.trust.enabled": true,
      "security.workspace.trust.startupPrompt": "never",
      "terminal.integrated.defaultProfile.linux": "bash",
    },
  });
  const { computer } = editor;
  const { token } = await computer.json("relay", "token");
  const port = await firstLine(computer.spawnCompa(["relay", "--port", "0", "--listen", "127.0.0.1"]).child);
  const cloud = { "compa.connection": "cloud", "compa.relayUrl": `http://127.0.0.1:${port}` };
  const task = {
    label: `deploy ${SECRET}`,
    type: "process",
    command: "false",
    group: { kind: "build", isDefault: true },
  };
  mkdirSync(join(computer.workspace, ".vscode"));
  writeFileSync(join(computer.workspace, ".vscode/tasks.json"), JSON.stringify({ version: "2.0.0", tasks: [task] }));
  writeFileSync(join(computer.workspace, ".vscode/settings.json"), JSON.stringify(cloud));
  const older = await startOlderBridge(computer);
  const window = await editor.open();
  await replaceOlderBridge(window, computer, older);
  await denyUntrustedThenTrust(window, computer);
  await doubleClickAllowsOne(window, computer);
  await steerATurnAndUndoIt(window, computer);
  await tellOfFailures(window, computer);
  await runCodraWithNoNode(window, computer);

  await window.run("Welcome: Open Walkthrough");
  await window.choice("Get started with Code Compa").click();
  await window.webview().getByText("adds a hook to the settings").waitFor({ state: "attached" });
  await window.page.getByText("Try Codra, the built-in agent").first().waitFor({ state: "attached" });
  await window.screenshot("editor-walkthrough");

  await window.run("Code Compa: Set Relay Token");
  await window.toast("First put the relay's address").waitFor();
  editor.configure(cloud);
  await window.toast("The relay needs a token").waitFor();
  await window.run("Code Compa: Set Relay Token");
  await window.page.getByText("The token for").waitFor();
  await window.type(token);
  await expect.poll(async () => (await computer.json("status")).relay?.state).toBe("connected");

  await window.page.goto("about:blank");
  await expect.poll(async () => (await computer.json("status")).running).toBe(false);
});
