import { execFileSync } from "node:child_process";
import { realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeCall } from "../src/agents/claude-code/actions.ts";
import { claudePayload, scratchFolder, startTestBridge } from "./harness.ts";

const decision = async (output) => JSON.parse(await output).hookSpecificOutput.decision;
const optionIds = (request) => request.options.map(({ id }) => id);

function editOf(content, tool, input) {
  const folder = scratchFolder();
  if (content !== undefined) writeFileSync(join(folder, "a.txt"), content);
  return describeCall(tool, { file_path: "a.txt", ...input }, folder).action.kind.value;
}

test.each([
  ["bash", "Run a command", { case: "shell", value: { command: "touch ran-1.txt" } }],
  ["edit", "Edit price.js", { case: "edit", value: { hunks: [{ oldStart: 0, lines: ["-0.2", "+0.21"] }] } }],
  ["write", "Create cart.js", { case: "edit", value: { hunks: [{ lines: ["+export const cart = [];"] }] } }],
  ["web-fetch", "Fetch from docs.example.com", { case: "fetch", value: { url: "https://docs.example.com/tax" } }],
  ["mcp", "Use create_issue from tracker", { case: "tool", value: { input: '{\n  "title": "Tax rate is wrong"\n}' } }],
])("a %s permission becomes a card, and allowing it grants nothing more", async (name, title, kind) => {
  const bridge = await startTestBridge();
  const { request, output } = await bridge.hook(claudePayload(`permission-request-${name}`));
  expect(request).toMatchObject({ agent: "claude-code", workspace: "/home/dev/shop", title, action: { kind } });
  await bridge.answer(request, "allow");
  expect(JSON.parse(await output)).toEqual({
    hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } },
  });
});

test("a denial carries its note", async () => {
  const bridge = await startTestBridge();
  const { request, output } = await bridge.hook(claudePayload("permission-request-bash"));
  await bridge.answer(request, "deny", { text: "Put it in src/ instead" });
  expect(await decision(output)).toEqual({ behavior: "deny", message: "Put it in src/ instead" });
});

test("a suggestion is put in words, and one that cannot be is not sent back", async () => {
  const bridge = await startTestBridge();
  const payload = claudePayload("permission-request-bash-rule");
  // Its note keeps a rule of ours from taking the suggestion's place.
  payload.tool_input.dangerouslyDisableSandbox = true;
  const [known] = payload.permission_suggestions;
  payload.permission_suggestions.push({ type: "setMode", mode: "bypassPermissions", destination: "userSettings" });
  const { request, output } = await bridge.hook(payload);
  expect(optionIds(request)).toEqual(["allow", "deny", "allow-always"]);
  expect(request.options[2]).toMatchObject({
    lasting: true,
    detail: "Allows Bash(npm run *) in this project, from now on.",
  });
  await bridge.answer(request, "allow-always");
  expect(await decision(output)).toEqual({ behavior: "allow", updatedPermissions: [known] });
});

test("a command's other input is shown with it", () => {
  const input = { command: "ls", dangerouslyDisableSandbox: true, run_in_background: false, timeout: 5, user: "root" };
  expect(describeCall("Bash", input, "/").action.kind.value.notes).toEqual([
    "Runs outside the sandbox",
    'user: "root"',
  ]);
});

test("S5: several questions are answered together, with choices and text", async () => {
  const bridge = await startTestBridge();
  const payload = claudePayload("permission-request-ask-user-question");
  const { request, output } = await bridge.hook(payload);
  const replies = [{ text: "DuckDB please" }, { choices: ["Lint", "Tests"], text: "and types" }];
  await bridge.answer(request, "reply", { replies });
  const answers = {
    "Which database should the shop use?": "DuckDB please",
    "Which checks should run?": "Lint, Tests, and types",
  };
  expect(await decision(output)).toEqual({ behavior: "allow", updatedInput: { ...payload.tool_input, answers } });
});

test("S6: a plan is sent back, its successor is read from its file, and approving grants only the chosen mode", async () => {
  const bridge = await startTestBridge();
  const first = await bridge.hook(claudePayload("permission-request-exit-plan-mode"));
  expect(first.request.action.kind.value.markdown).toContain("2. Add a test");
  await bridge.answer(first.request, "deny", { text: "Add a migration step" });
  expect(await decision(first.output)).toEqual({ behavior: "deny", message: "Add a migration step" });

  const plan = `# Plan\n\n${"1. A step\n".repeat(5000)}Migrate.\n`;
  const tool_input = { planFilePath: join(scratchFolder(), "plan.md") };
  writeFileSync(tool_input.planFilePath, plan);
  for (const [optionId, mode] of [
    ["allow", "default"],
    ["allow-edits", "acceptEdits"],
  ]) {
    const { request, output } = await bridge.hook(claudePayload("permission-request-exit-plan-mode", { tool_input }));
    expect(request.action.kind.value.markdown).toBe(plan);
    await bridge.answer(request, optionId);
    const updatedPermissions = [{ type: "setMode", mode, destination: "session" }];
    expect(await decision(output)).toEqual({ behavior: "allow", updatedInput: tool_input, updatedPermissions });
  }
});

test("an edit is shown in its place, with $ taken literally, whatever the line endings", () => {
  const input = { old_string: "b\nc", new_string: "$&" };
  const expected = [{ oldStart: 1, lines: [" a", "-b", "-c", "+$&", " d"] }];
  expect(editOf("a\nb\nc\nd\n", "Edit", input).hunks).toMatchObject(expected);
  expect(editOf("a\r\nb\r\nc\r\nd\r\n", "Edit", input).hunks).toMatchObject(expected);
});

test("replacing everywhere shows every place, and overwriting shows what is lost", () => {
  const everywhere = editOf("x\ny\nx\n", "Edit", { old_string: "x", new_string: "z", replace_all: true });
  expect(everywhere.hunks[0].lines).toEqual(["-x", "+z", " y", "-x", "+z"]);
  expect(editOf("old\n", "Write", { content: "" })).toMatchObject({ createsFile: false, hunks: [{ lines: ["-old"] }] });
});

test("deleting the end of a line shows that the next line is joined to it, as Claude Code does", () => {
  const { hunks } = editOf("setup(); // tidy\nrequireAdmin();\n", "Edit", { old_string: " tidy", new_string: "" });
  expect(hunks[0].lines).toContain("+setup(); //requireAdmin();");
});

test("a long file that is replaced is counted, and one too long to show is left to the desk", () => {
  expect(editOf("a\n".repeat(400_000), "Write", { content: "b\n" }).hunks[0].lines).toEqual([
    "-[all 400,000 lines]",
    "+b",
  ]);
  expect(() => editOf(undefined, "Write", { content: "b\n".repeat(200_001) })).toThrow("more than 200,000 lines");
});

test("a pipe is not read", () => {
  const folder = scratchFolder();
  execFileSync("mkfifo", [join(folder, "pipe")]);
  const { notes } = describeCall("Write", { file_path: "pipe", content: "x" }, folder).action.kind.value;
  expect(notes).toEqual([expect.stringContaining("cannot be shown")]);
});

test("a card says where a path leads through a linked folder or file, even one that is not there yet", async () => {
  const bridge = await startTestBridge();
  const [cwd, outside] = [scratchFolder(), realpathSync(scratchFolder())];
  symlinkSync(outside, join(cwd, "docs"));
  symlinkSync(join(outside, "missing"), join(cwd, "link"));
  const titleOf = async (tool_name, file_path) => {
    const changes = { cwd, tool_name, tool_input: { file_path, content: "x" } };
    return (await bridge.hook(claudePayload("permission-request-write", changes))).request.title;
  };
  expect(await titleOf("Write", "docs/new/keys")).toBe(`Create docs/new/keys, which leads to ${outside}/new/keys`);
  expect(await titleOf("Read", "link")).toBe(`Read link, which leads to ${outside}/missing`);
  expect(await titleOf("Write", "src/plain")).toBe("Create src/plain");
});

test("any input to any tool makes some card", () => {
  const tools = fc.constantFrom("Bash", "Edit", "Write", "WebFetch", "AskUserQuestion", "ExitPlanMode", "constructor");
  const names = fc.constantFrom(
    "command",
    "file_path",
    "content",
    "old_string",
    "new_string",
    "url",
    "questions",
    "plan",
  );
  const folder = scratchFolder();
  fc.assert(
    fc.property(tools, fc.oneof(fc.jsonValue(), fc.dictionary(names, fc.jsonValue({ maxDepth: 1 }))), (tool, input) => {
      expect(describeCall(tool, input, folder).action.kind.case).toBeDefined();
    }),
    { seed: 7, numRuns: 500 },
  );
});

test.each([
  ["not JSON", "{", "is not JSON"],
  ["not an object", "[]", "has no usable"],
  ["without a session", JSON.stringify({ hook_event_name: "PermissionRequest", cwd: "/" }), '"session_id"'],
  ["nested too deeply", "[".repeat(101) + "]".repeat(101), "more than 100 levels"],
])("a payload that is %s is refused, and doctor can see why", async (_name, payload, why) => {
  const bridge = await startTestBridge();
  await expect(bridge.hook(payload)).rejects.toThrow(why);
  expect((await bridge.owner.bridge.getDiagnostics({})).problems[0].text).toContain(why);
});

test("an event that we do not know gets no opinion", async () => {
  const bridge = await startTestBridge();
  const { request, output } = await bridge.hook(claudePayload("notification-permission-prompt"));
  expect([request, await output]).toEqual([undefined, ""]);
});
