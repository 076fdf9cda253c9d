import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, onTestFinished, test, vi } from "vitest";
import { runs } from "../../../fuzz/runs.ts";
import { claudeCodeInstaller as installer } from "../src/agents/claude-code/installer.ts";
import { hookEntries } from "../src/agents/install/hook-entries.ts";
import { parseJsonText } from "../src/agents/install/json-text.ts";
import { jsonValue, listItem } from "../src/agents/install/json-value.ts";
import { scratchFolder } from "./harness.ts";

const THEIRS = {
  model: "opus",
  hooks: {
    PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "lint-it" }] }],
    Notification: [{ hooks: [{ type: "command", command: "ring" }] }],
  },
  unknownKey: { naïve: [1, 2.5] },
};
const PRETTY = `${JSON.stringify(THEIRS, null, 2)}\n`;

function account(contents?) {
  const folder = scratchFolder();
  vi.stubEnv("CLAUDE_CONFIG_DIR", join(folder, "claude"));
  onTestFinished(() => vi.unstubAllEnvs());
  mkdirSync(join(folder, "claude"));
  const file = join(folder, "claude", "settings.json");
  if (contents !== undefined) writeFileSync(file, contents);
  return { folder, file, home: findHome(join(folder, "compa")) };
}

test.each([
  ["other tools' hooks", PRETTY],
  ["CRLF and a BOM", `\ufeff${PRETTY.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${PRETTY}`, "utf16le")],
  ["tabs and no last newline", JSON.stringify(THEIRS, null, "\t")],
  ["one line", JSON.stringify(THEIRS)],
  ["comments", '// mine\n{\n  "a": 1 // one\n  /* last */\n}\n'],
  ["empty lists of its own", '{\n  "hooks": {\n    "Stop": [ ],\n    "SessionEnd": [\n    ]\n  }\n}'],
  ["an empty object", "{}"],
  ["nothing", ""],
])("S14: a settings file with %s gets our entries once, and gets its bytes back", (_, contents) => {
  const { file, home, folder } = account(contents);
  expect(installer.connect(home).changed).toBe(true);
  expect(installer.inspect(home, folder).state).toBe("connected");
  const connected = readFileSync(file);
  expect(installer.connect(home).changed).toBe(false);
  expect(readFileSync(file)).toEqual(connected);
  installer.disconnect(home);
  expect(readFileSync(file)).toEqual(Buffer.from(contents));
});

test("our entries come after other tools', laid out like the rest of the file", () => {
  const { file, home } = account(JSON.stringify(THEIRS, null, "\t").replaceAll("\n", "\r\n"));
  installer.connect(home);
  const text = readFileSync(file, "utf8");
  const { hooks } = JSON.parse(text);
  const command = `${home.bin}/compa-hook claude-code`;
  expect(hooks.PermissionRequest).toEqual([{ hooks: [{ type: "command", command, timeout: 86_400 }] }]);
  expect(hooks.PreToolUse).toEqual([
    ...THEIRS.hooks.PreToolUse,
    { hooks: [{ type: "command", command: `${command}:patient`, timeout: 86_400 }] },
  ]);
  expect(hooks.Stop).toEqual([{ hooks: [{ type: "command", command, async: true }] }]);
  expect(text).toBe(JSON.stringify(JSON.parse(text), null, "\t").replaceAll("\n", "\r\n"));
});

test("a file that was missing is missing again after disconnecting", () => {
  const { file, home } = account();
  expect(installer.disconnect(home).changed).toBe(false);
  installer.connect(home);
  expect(JSON.parse(readFileSync(file, "utf8")).hooks).toHaveProperty("PermissionRequest");
  installer.disconnect(home);
  expect(existsSync(file)).toBe(false);
});

test("a linked file stays linked and keeps its mode, even if the link led nowhere", () => {
  const { folder, file, home } = account();
  const target = join(folder, "dotfiles.json");
  symlinkSync("../dotfiles.json", file);
  installer.connect(home);
  chmodSync(target, 0o640);
  writeFileSync(target, PRETTY);
  installer.connect(home);
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  expect(statSync(target).mode & 0o777).toBe(0o640);
  expect(readFileSync(target, "utf8")).toContain("compa-hook");
});

test("changes made while connected survive disconnecting, with or without the receipt", () => {
  const { file, home } = account(PRETTY);
  installer.connect(home);
  const edited = JSON.parse(readFileSync(file, "utf8"));
  const added = { type: "command", command: "added" };
  edited.hooks.Stop[0].hooks.push(added);
  writeFileSync(file, JSON.stringify({ ...edited, theme: "dark" }, null, 2));
  rmSync(home.dir, { recursive: true });
  installer.disconnect(home);
  const hooks = { ...THEIRS.hooks, Stop: [{ hooks: [added] }] };
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ ...THEIRS, hooks, theme: "dark" });
});

test("entries that name another home are replaced, not doubled", () => {
  const { folder, file, home } = account(PRETTY);
  installer.connect(findHome(join(folder, "old home")));
  expect(installer.inspect(home, folder).state).toBe("outdated");
  installer.connect(home);
  expect(readFileSync(file, "utf8")).not.toContain("old home");
  installer.disconnect(home);
  expect(readFileSync(file, "utf8")).toBe(PRETTY);
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', "line 3: a comma is missing"],
  ['{\n  "a": 1,\n}', "line 3: a name in double quotes is expected; is there a comma too many?"],
  ['{\n  "a": {', 'line 2: a closing "}" is missing'],
  ["[]", "line 1: the settings must be an object"],
  ['{\n"hooks": []}', 'line 2: "hooks" must be an object'],
  ['{"hooks": {\n\n"Stop": {}}}', 'line 3: "hooks.Stop" must be a list'],
  [Buffer.from('{\n"a": "é"}', "latin1"), "line 2: the text is not saved as UTF-8"],
])("S14: %j is left untouched, with an error that names the file, the line and the cause", (contents, problem) => {
  const { folder, file, home } = account(contents);
  expect(() => installer.connect(home)).toThrow(`${file}, ${problem}`);
  expect(readFileSync(file)).toEqual(Buffer.from(contents));
  expect(readdirSync(join(folder, "claude"))).toEqual(["settings.json"]);
});

test("comments and disableAllHooks are named as what keeps the agent from running our hooks", () => {
  const { folder, file, home } = account('{"disableAllHooks": true, "url": "http://x"}');
  const obstacles = () => installer.inspect(home, folder).obstacles;
  expect(obstacles()).toEqual([expect.stringContaining(`"disableAllHooks" is true in ${file}`)]);
  mkdirSync(join(folder, ".claude"));
  writeFileSync(join(folder, ".claude", "settings.local.json"), '{"disableAllHooks": false}');
  expect(obstacles()).toEqual([]);
  writeFileSync(file, "{} // note");
  expect(obstacles()).toEqual([expect.stringContaining("because it holds comments")]);
});

const OURS = "/bin/compa-hook x";
const HANDLERS = { A: { command: OURS, timeout: 1 }, B: { command: OURS } };
const ENTRIES = hookEntries({ file: "", agent: "x", handlers: HANDLERS });
const newReceipt = () => ({ empty: {}, edits: {} });
const RUNS = runs(5, 500);
const gaps = fc.infiniteStream(
  fc.constantFrom("", "", " ", "\n", "\r\n\t", "\n\n    ", " // c, }\n", "/* c, ] */", "/*\nc*/ "),
);

/** Settings whose lists of handlers are drawn from `commands`. */
function settings(...commands) {
  const group = fc.record({ hooks: fc.array(fc.record({ command: fc.constantFrom(...commands) }), { maxLength: 2 }) });
  const hooks = fc.dictionary(fc.constantFrom("A", "B", "C"), fc.array(group, { maxLength: 2 }));
  const other = fc.jsonValue({ maxDepth: 1 });
  return fc.record({ before: other, hooks, after: other }, { requiredKeys: [] });
}

/** A value as JSON, with any space or comment between any two tokens outside a handler of ours. */
function scatter(value, stream) {
  const tokens = JSON.stringify(value).match(/\{"command":"\/bin[^"]*"\}|"(?:\\.|[^"\\])*"|[{}[\],:]|[^{}[\],:"]+/g);
  return [...tokens, ""].map((token) => stream.next().value + token).join("");
}

const handlers = (text) =>
  Object.values(parse(text).hooks ?? {}).flatMap((groups) => groups.flatMap((group) => group.hooks));
const comments = (text) => text.match(/\/\/ c, \}|\/\* c, \] \*\/|\/\*\nc\*\//g);

test("S14: in any layout, connecting adds only our entries and disconnecting undoes it byte for byte", () => {
  fc.assert(
    fc.property(settings("theirs"), gaps, (value, stream) => {
      const original = scatter(value, stream);
      const receipt = newReceipt();
      const text = ENTRIES.apply(original, receipt);
      expect(ENTRIES.state(text)).toBe("connected");
      const hooks = { ...value.hooks };
      for (const [event, handler] of Object.entries(HANDLERS))
        hooks[event] = [...(hooks[event] ?? []), { hooks: [handler] }];
      expect(parse(text)).toEqual({ ...parse(original), hooks });
      expect(ENTRIES.undo(text, receipt)).toBe(original);
    }),
    RUNS,
  );
});

test("wherever our entries have been moved, disconnecting leaves valid JSON with every comment and other hook", () => {
  fc.assert(
    fc.property(settings("theirs", OURS), gaps, (value, stream) => {
      const original = scatter(value, stream);
      const text = ENTRIES.undo(original, newReceipt());
      expect(parseJsonText(text).type).toBe("object");
      expect(handlers(text)).toEqual(handlers(original).filter(({ command }) => command === "theirs"));
      expect(comments(text)).toEqual(comments(original));
      expect({ ...parse(text), hooks: 0 }).toEqual({ ...parse(original), hooks: 0 });
    }),
    RUNS,
  );
});

test("several edits to one file, made and undone in any order, give its bytes back, trailing commas included", () => {
  const edits = [
    jsonValue({ file: "", path: ["a", "one"], value: { x: [1] }, isOurs: () => true }),
    jsonValue({ file: "", path: ["a", "two"], value: "yes" }),
    jsonValue({ file: "", path: ["on"], value: true }),
    listItem({ file: "", path: ["a", "list"], value: "item" }),
  ];
  const order = fc.shuffledSubarray(edits, { minLength: edits.length });
  const a = fc.record({ list: fc.subarray(["other", "item"]), theirs: fc.constant(1) }, { requiredKeys: [] });
  const theirs = fc.record({ a, on: fc.boolean(), last: fc.constant(2) }, { requiredKeys: [] });
  fc.assert(
    fc.property(theirs, gaps, fc.boolean(), order, order, (value, stream, trailing, making, undoing) => {
      const source = JSON.stringify(value);
      const original = (trailing ? source.replace(/(?<![[{])[\]}]/g, ",$&") : source).replace(
        /[{}[\],:]/g,
        (mark) => stream.next().value + mark + stream.next().value,
      );
      const receipt = newReceipt();
      const made = making.reduce(
        (text, edit) => (edit.state(text) === "connected" ? text : edit.apply(text, receipt)),
        original,
      );
      expect(edits.map((edit) => edit.state(made))).toEqual(edits.map(() => "connected"));
      expect(undoing.reduce((text, edit) => edit.undo(text, receipt), made)).toBe(original);
      expect(receipt.edits).toEqual({});
    }),
    RUNS,
  );
});
