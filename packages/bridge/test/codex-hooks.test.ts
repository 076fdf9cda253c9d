import { State } from "@compa/proto/request";
import { SessionState } from "@compa/proto/session";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bareCommand } from "../src/agents/codex/items.ts";
import { changesAction, patchChanges } from "../src/agents/patch.ts";
import { codexDaemon } from "./codex-daemon.ts";
import { claudePayload } from "./harness.ts";
import { oneSessionBridge, optionIds, soon } from "./one-session.ts";

const SEEDED = { seed: 7, numRuns: 200 };

async function withoutDaemon() {
  const rig = await oneSessionBridge();
  const { hook } = codexDaemon(rig.bridge);
  await hook("user-prompt-submit");
  return { ...rig, hook };
}

test.each([
  ["permission-request-bash", "post-tool-use-bash"],
  ["permission-request-mcp", "interrupt"],
  ["pre-tool-use-request-user-input", "post-tool-use-request-user-input"],
])("at the desk, %s holds nothing and makes a card that %s closes", async (opening, closing) => {
  const { bridge, hook, card, session } = await withoutDaemon();
  expect(await (await hook(opening)).output).toBe("");
  const shown = await card();
  expect(optionIds(shown)).toEqual([]);
  expect((await session()).watchOnly).toContain("only while Away is on");
  await hook("post-tool-use-bash", { tool_input: { command: "ls" } });
  expect((await bridge.status(shown)).state).toBe(State.PENDING);
  await hook(closing);
  expect((await bridge.status(shown)).state).toBe(State.WITHDRAWN);
});

test.each([
  ["allow", { behavior: "allow" }],
  ["deny", { behavior: "deny", message: "Not that file" }],
])("while away, %s is answered with no field that Codex would fail on", async (option, decision) => {
  const { bridge, hook, away } = await withoutDaemon();
  await away(true);
  const { request, output } = await hook("permission-request-apply-patch");
  expect(request.title).toBe("Edit price.js");
  await bridge.answer(request, option, { text: "Not that file" });
  expect(JSON.parse(await output)).toEqual({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } });
});

test("a follow-up enters as the turn ends, and is refused after that", async () => {
  const { hook, send, session } = await withoutDaemon();
  await send("Go on");
  expect(JSON.parse(await (await hook("stop")).output)).toEqual({ decision: "block", reason: "Go on" });
  expect(await (await hook("stop")).output).toBe("");
  await soon(session).toMatchObject({ state: SessionState.DONE });
  await expect(send("And more")).rejects.toThrow("cannot be woken");
});

test("another agent's payload makes no session and no card", async () => {
  const { bridge } = await oneSessionBridge();
  await bridge.hook(claudePayload("permission-request-bash"), { agent: "codex" });
  expect(await bridge.sessions()).toEqual([]);
});

test("a patch shows every line that it changes, or is not drawn as a diff at all", () => {
  const starts = [
    "+",
    "-",
    " ",
    "@@",
    "*** Add File: ",
    " *** Delete File: ",
    "*** Update File: ../",
    "*** Move to: ",
    "",
  ];
  const line = fc.tuple(fc.constantFrom(...starts), fc.string({ maxLength: 3 })).map((parts) => parts.join(""));
  const property = fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
    const patch = ["*** Begin Patch", "*** Update File: a", ...lines, "*** End Patch"].join("\n");
    const edit = changesAction(patchChanges(patch, "/shop"))?.kind.value;
    fc.pre(edit !== undefined);
    const changed = (all) => all.filter((one) => /^[+-]/.test(one));
    expect(changed(edit.hunks.flatMap((hunk) => hunk.lines))).toEqual(changed(lines));
    expect(lines.some((one) => one.startsWith(" ***"))).toBe(false);
  });
  fc.assert(property, SEEDED);
});

test("the shell around a command is taken off only where nothing could hide in it", () => {
  expect(bareCommand("/bin/bash -lc 'touch a; ls'")).toBe("touch a; ls");
  expect(bareCommand(`/bin/zsh -c "echo 'hi'"`)).toBe("echo 'hi'");
  for (const command of [
    "/bin/bash -lc 'ls' 'x'",
    '/bin/bash -lc "$(id)"',
    "/tmp/bin/bash -lc ls",
    "/bin/sh -c ls\nid",
  ]) {
    expect(bareCommand(command)).toBe(command);
  }
});
