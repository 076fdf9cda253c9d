import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { claudeAtDesk, DIALOG, headlessClaude } from "./support/claude.ts";
import { newComputer } from "./support/computer.ts";
import { pairedPhone } from "./support/phone.ts";

// The real Claude Code and real Chromium. Only the model is scripted.

const touch = (file) => ({ tool: "Bash", input: { command: `touch ${file}`, description: "Create a marker file" } });
const subagent = (input = {}) => [
  { tool: "Agent", input: { description: "Look", prompt: "SUBTASK", subagent_type: "general-purpose", ...input } },
  { when: "SUBTASK", ...touch("sub.txt") },
];

async function supervised() {
  const computer = newComputer();
  const bridge = await computer.startBridge();
  expect((await computer.compa("connect", "claude-code")).code).toBe(0);
  const phone = await pairedPhone(computer);
  const exists = (file) => existsSync(join(computer.workspace, file));
  const shows = (text) => phone.page.getByText(text).first().waitFor();
  const open = () => phone.page.getByRole("button", { name: /^Open/ }).click();
  const note = (text) => phone.page.getByRole("textbox", { name: "Note for the agent" }).fill(text);
  return { computer, bridge, phone, exists, shows, open, note };
}

test("Allow on the phone runs the command; Deny stops one, and its note reaches the model", async () => {
  const { computer, bridge, phone, exists, shows, note } = await supervised();
  expect(bridge.port).toBe(8765);
  const claude = await claudeAtDesk(computer, [touch("allowed.txt"), touch("denied.txt"), { text: "All done" }]);
  await claude.shows(DIALOG);
  await shows("touch allowed.txt");
  expect(exists("allowed.txt")).toBe(false);
  await phone.screenshot("claude-permission");
  await phone.button("Allow").click();
  await expect.poll(() => exists("allowed.txt")).toBe(true);

  await phone.page.getByRole("article").filter({ hasText: "touch denied.txt" }).getByLabel("Open").click();
  await note("Put it in src/ instead");
  await phone.button("Deny").click();
  await claude.shows("All done");
  expect(claude.model.heard()).toContain("Put it in src/ instead");
  expect(exists("denied.txt")).toBe(false);
  expect(phone.problems).toEqual([]);
});

test("a write, an edit, a fetch and an MCP tool are each shown and decided", async () => {
  const { computer, phone, shows } = await supervised();
  const price = join(computer.workspace, "price.js");
  const servers = {
    tracker: { command: process.execPath, args: [join(import.meta.dirname, "support/mcp-server.mjs")] },
  };
  const options = [
    "--mcp-config",
    JSON.stringify({ mcpServers: servers }),
    "--settings",
    '{"skipWebFetchPreflight":true}',
  ];
  const steps = [
    { tool: "Write", input: { file_path: price, content: "export const TAX = 0.2;\n" } },
    { tool: "Edit", input: { file_path: price, old_string: "0.2", new_string: "0.21" } },
    { tool: "WebFetch", input: { url: "https://docs.example.com/tax", prompt: "Find the tax rate" } },
    { tool: "mcp__tracker__create_issue", input: { title: "Tax rate is wrong" } },
  ];
  const claude = await headlessClaude(computer, steps, ...options);
  for (const [title, content, button] of [
    ["Create price.js", "export const TAX = 0.2;", "Allow"],
    ["Edit price.js", "export const TAX = 0.21;", "Allow"],
    ["Fetch from docs.example.com", "Find the tax rate", "Deny"],
    ["Use create_issue from tracker", "Tax rate is wrong", "Allow"],
  ]) {
    await shows(content);
    await phone.page.getByRole("article", { name: title }).waitFor();
    await phone.button(button).click();
  }
  expect((await claude.done).code).toBe(0);
  expect(readFileSync(price, "utf8")).toBe("export const TAX = 0.21;\n");
  expect(claude.model.heard()).toContain("The user denied this.");
  expect(claude.model.heard()).toContain("Created: Tax rate is wrong");
});

test('"Always allow" saves the rule that the card named', async () => {
  const { computer, phone, shows, open } = await supervised();
  const claude = await claudeAtDesk(computer, [
    { tool: "Bash", input: { command: "npm run build" } },
    { text: "All done" },
  ]);
  await open();
  await phone.button("More options").click();
  await shows("npm run build");
  await phone.button("Always allow").click();
  await claude.shows("All done");
  expect((await computer.compa("rules")).stdout).toContain("npm run build");
  expect(existsSync(join(computer.workspace, ".claude/settings.local.json"))).toBe(false);
});

test("S5: questions are answered from the phone, and the model gets all of it", async () => {
  const { computer, phone, open } = await supervised();
  const ask = (question, labels, multiSelect = false) => {
    const options = labels.map((label) => ({ label, description: `Choose ${label}` }));
    return { question, header: "Choice", options, multiSelect };
  };
  const questions = [
    ask("Which database?", ["SQLite", "Postgres"]),
    ask("Which checks?", ["Lint", "Tests"], true),
    ask("Which name?", ["Shop", "Store"]),
  ];
  const claude = await claudeAtDesk(computer, [
    { tool: "AskUserQuestion", input: { questions } },
    { text: "All done" },
  ]);
  await open();
  const { page } = phone;
  await page.getByRole("radio", { name: "Postgres" }).click();
  await page.getByRole("checkbox", { name: "Lint" }).click();
  await page.getByRole("checkbox", { name: "Tests" }).click();
  await page.getByRole("textbox", { name: "Your own answer to: Which checks?" }).fill("and the types");
  await page.getByRole("textbox", { name: "Your own answer to: Which name?" }).fill("Bazaar");
  await phone.button("Submit").click();
  await claude.shows("All done");
  for (const answer of ['database?\\"=\\"Postgres', 'checks?\\"=\\"Lint, Tests, and the types', 'name?\\"=\\"Bazaar']) {
    expect(claude.model.heard()).toContain(answer);
  }
});

test("S6: a plan is sent back with a note, and approving the next one grants only the chosen mode", async () => {
  const { computer, phone, exists, shows, note } = await supervised();
  const write = { tool: "Write", input: { file_path: join(computer.workspace, "cart.js"), content: "cart\n" } };
  const propose = { tool: "ExitPlanMode", input: {} };
  const options = ["Yes", "No"].map((label) => ({ label, description: label }));
  const questions = [{ question: "Ready?", header: "Wait", options, multiSelect: false }];
  const steps = [{ tool: "AskUserQuestion", input: { questions } }, propose, propose, write];
  const claude = await claudeAtDesk(computer, steps, { mode: "plan" });
  // Claude Code reads the plan from a file whose random name it tells the model. The question holds it until we wrote that.
  const planFile = () => /\/[^\s"\\]+\/plans\/[\w-]+\.md/.exec(claude.model.heard())?.[0];
  await expect.poll(planFile).toBeDefined();
  mkdirSync(dirname(planFile()), { recursive: true });
  writeFileSync(planFile(), "# Fix the tax rate\n\n1. Change `TAX` in price.js\n2. Add a test\n");
  await computer.compa("answer", (await computer.inbox(1))[0].id, "Yes");
  await phone.button("Open to review").click();
  await shows("Add a test");
  writeFileSync(planFile(), "# Fix the tax rate\n\n1. Change `TAX` in price.js\n2. Migrate old orders\n");
  await note("Add a migration step");
  await phone.button("Send back").click();
  await expect.poll(claude.model.heard).toContain("Add a migration step");

  await computer.inbox(1);
  await phone.page.goto(new URL(phone.page.url()).origin);
  await phone.button("Open to review").click();
  await shows("Migrate old orders");
  await phone.screenshot("claude-plan");
  await phone.button("Approve").click();
  await expect.poll(async () => (await computer.json("inbox"))[0]?.title).toBe("Create cart.js");
  expect(exists("cart.js")).toBe(false);
});

test("S3: yes or no at the desk takes the card away, before the command has ended", async () => {
  const { computer, phone, exists, shows } = await supervised();
  const slow = { tool: "Bash", input: { command: "touch began; until [ -e go-on ]; do sleep 0.1; done" } };
  const claude = await claudeAtDesk(computer, [slow, touch("refused.txt")]);
  await claude.shows(DIALOG);
  await shows("touch began");
  await claude.answer("Enter");
  await shows("Answered at the computer.");
  await phone.screenshot("claude-answered-at-desk");
  await computer.inbox(0);
  await expect.poll(() => exists("began")).toBe(true);

  writeFileSync(join(computer.workspace, "go-on"), "");
  await shows("touch refused.txt");
  await claude.answer("Escape");
  await computer.inbox(0);
  expect(exists("refused.txt")).toBe(false);
});

test("S4: a background subagent's card names it, and can be allowed from the phone", async () => {
  const { computer, phone, exists, shows } = await supervised();
  await claudeAtDesk(computer, subagent());
  await shows("general-purpose");
  await phone.screenshot("claude-subagent");
  await phone.button("Allow").click();
  await expect.poll(() => exists("sub.txt")).toBe(true);
});

test("S4: a key at the desk brings back the prompt that our waiting hides, even while away", async () => {
  const { computer, exists } = await supervised();
  await computer.compa("away", "on");
  const claude = await claudeAtDesk(computer, subagent());
  await computer.inbox(1);
  expect(claude.screen()).not.toContain(DIALOG);
  // Linux notes a terminal's input only once in 8 seconds.
  await expect.poll(() => claude.screen().includes(DIALOG) || void claude.press("Right"), { interval: 500 }).toBe(true);
  await claude.answer("Enter");
  await expect.poll(() => exists("sub.txt")).toBe(true);
});

test("S4: a foreground subagent's prompt stays usable, and answering it takes the card away", async () => {
  const { computer, exists, shows } = await supervised();
  const claude = await claudeAtDesk(computer, subagent(), { moreEnv: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" } });
  await claude.shows(DIALOG);
  await shows("general-purpose");
  await computer.inbox(1);
  await claude.answer("Enter");
  await expect.poll(() => exists("sub.txt")).toBe(true);
  await computer.inbox(0);
});

test("S8: the card outlives kill -9 of the bridge, and the waiting agent gets the answer", async () => {
  const { computer, bridge, phone, exists, shows } = await supervised();
  await claudeAtDesk(computer, [touch("ran.txt")]);
  const cards = await computer.inbox(1);
  await shows("touch ran.txt");
  bridge.child.kill("SIGKILL");
  await shows("Offline");
  await computer.startBridge();
  // What undo covers is added a moment after a card opens.
  expect(await computer.inbox(1)).toMatchObject(cards.map(({ undo: _, ...card }) => card));
  await phone.button("Allow").click();
  await expect.poll(() => exists("ran.txt")).toBe(true);
});

test("S8: the card closes with the reason when the agent is killed", async () => {
  const { computer, shows } = await supervised();
  const claude = await claudeAtDesk(computer, [touch("ran.txt")]);
  await shows("touch ran.txt");
  process.kill(claude.pid, "SIGKILL");
  await shows(/The agent is no longer running|the agent was stopped/);
  await computer.inbox(0);
});

test("S15: with the bridge stopped, the agent asks at the desk as if we were not there", async () => {
  const computer = newComputer();
  await computer.startBridge();
  await computer.compa("connect", "claude-code");
  await computer.compa("stop");
  const claude = await claudeAtDesk(computer, [touch("ran.txt"), { text: "All done" }]);
  await claude.shows(DIALOG);
  expect(existsSync(join(computer.workspace, "ran.txt"))).toBe(false);
  await claude.answer("Enter");
  await claude.shows("All done");
  expect(claude.screen()).not.toMatch(/hook/i);
  expect(existsSync(join(computer.workspace, "ran.txt"))).toBe(true);
});
