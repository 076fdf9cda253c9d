import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readFileSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "@compa/local/home";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mutatedText } from "../../../fuzz/mutate.ts";
import { runs } from "../../../fuzz/runs.ts";
import { Rules } from "../src/rules/rules.ts";
import { changeRules, FIRST_TEXT, readRules } from "../src/rules/rules-text.ts";
import { scratchFolder } from "./harness.ts";

const allow = (pattern, more = {}) => ({ decision: "allow", kind: "shell", pattern, ...more });

function setUp(text) {
  const root = realpathSync(scratchFolder());
  const home = findHome(join(root, "home"));
  const shop = join(root, "shop");
  for (const folder of [home.dir, shop]) mkdirSync(folder);
  if (text !== undefined) writeFileSync(home.rules, text);
  const clock = { now: Date.UTC(2030, 0) };
  const rules = new Rules(home, () => clock.now);
  const ruling = (command, workspace = shop) =>
    rules.test(command, { agent: "codex", agentLabel: "", session: "", workspace });
  const decision = (...args) => ruling(...args).decision;
  return { root, shop, rules, clock, ruling, decision, file: home.rules, text: () => readFileSync(home.rules, "utf8") };
}

test("an edit of the file holds at once, and ids stay", () => {
  const { rules, file, decision } = setUp("rules:\n  - allow: make a\n");
  const [{ id }] = rules.list().rules;
  expect(decision("make a")).toBe("allow");
  writeFileSync(file, "rules:\n  - allow: make b\n");
  expect([decision("make a"), decision("make b")]).toEqual(["none", "allow"]);
  writeFileSync(file, "rules: # Mine\r- allow: true\r- allow: 'make a'\r");
  expect(rules.list().rules[1]).toMatchObject({ id, line: 3 });
});

test.each([
  [
    "indented",
    "# Mine\nautopilot: off # for now\n\nrules:\n  # Builds\n  - allow: make *     # quick\n\n  # Never\n  - deny: 'git push'\n\n# End\n",
  ],
  ["unindented", "rules:\n- allow: make\n"],
  ["from Notepad", "\ufeff# Mine\r\nrules:\r\n    - allow: make\r\n"],
  ["first", FIRST_TEXT],
])("adding a rule and removing it gives a file back as it was: %s", (_, before) => {
  const { rules, text, decision } = setUp(before);
  const [{ id }] = rules.add(allow("cargo test *"));
  expect(decision("cargo test")).toBe("allow");
  rules.remove(id);
  expect(text()).toBe(before);
});

test("comments outlive the rules below them, and a file of comments alone takes a rule", () => {
  const { rules, text, file } = setUp("rules:\n  - ask: a\n  # Builds\n  - allow: b\n  - allow: c\n");
  for (const { id } of rules.list().rules) rules.remove(id);
  expect(text()).toContain("# Builds");
  writeFileSync(file, "# Mine\n");
  rules.add(allow("d"));
  expect(text()).toMatch(/# Mine\n+rules:\n {2}- allow: d\n$/);
});

test("a file keeps its link, its mode and UTF-16", () => {
  const { root, rules, file } = setUp();
  const real = join(root, "dotfile.yaml");
  writeFileSync(real, Buffer.from("\ufeffrules:\n  - deny: é\n", "utf16le"), { mode: 0o640 });
  symlinkSync(real, file);
  rules.add(allow("make"));
  expect(readFileSync(real, "utf16le")).toBe("\ufeffrules:\n  - deny: é\n  - allow: make\n");
  expect([lstatSync(file).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);
});

test.each([
  ["  - alow: x", 'no "alow"'],
  ["  - deny: *.pem", "quotes"],
  ["  - deny: a\n    kind: write", "kind is one of", 6],
  ["  - deny: a\n    agent: claude", "agent is one of"],
  ["  - deny: a\n    until: soon", "Give a time"],
  ["  - deny: a\n    agent:", "one value", 6],
  ["  - deny: curl * | sh", "one command"],
  ["  - deny: 'x", "quote"],
  ["\t- deny: x", "indenting"],
  ["rule:", "can start a line"],
])("a file with %j allows nothing, says where, still denies, and is not written", (fault, words, line = 5) => {
  const before = `autopilot: on\nrules:\n  - deny: git push\n  - allow: make\n${fault}\n`;
  const { rules, text, file, ruling, decision } = setUp(before);
  expect(rules.list().problems).toEqual([{ file, line, text: expect.stringContaining(words) }]);
  expect(["make", "ls", "git push"].map((command) => decision(command))).toEqual(["ask", "ask", "deny"]);
  expect(ruling("ls").words).toContain(`${file}, line ${line}`);
  expect(() => rules.add(allow("x"))).toThrow(`line ${line}`);
  expect(text()).toBe(before);
});

test("a rule ends on time and leaves the file at the next change; adding it again never shortens it", () => {
  const { rules, clock, text, decision } = setUp();
  for (const ms of [2000, 1000]) rules.add(allow("make", { until: clock.now + ms }));
  clock.now += 1999;
  expect([decision("make"), rules.list().rules.length]).toEqual(["allow", 1]);
  clock.now++;
  expect([decision("make"), rules.list().rules.length]).toEqual(["none", 0]);
  rules.setAutopilot(true);
  expect(text()).not.toContain("make");
});

test("a workspace's own file can only tighten", () => {
  const { shop, root, decision } = setUp("rules:\n  - allow: make *\n");
  for (const name of [".compa", ".git", "src"]) mkdirSync(join(shop, name));
  writeFileSync(join(shop, ".compa/rules.yaml"), "autopilot: on\nrules:\n  - allow: touch *\n  - deny: make ship\n");
  expect(["touch a", "ls", "make ship", "make"].map((command) => decision(command))).toEqual([
    "none",
    "none",
    "deny",
    "allow",
  ]);
  expect([decision("make ship", join(shop, "src")), decision("make ship", root)]).toEqual(["deny", "allow"]);
});

test("a worktree has its repository's rules, and a folder that only claims to be one has not", () => {
  const { root, shop, rules, decision } = setUp();
  const env = { PATH: process.env.PATH, HOME: root };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@b", ...args], { cwd: shop, env });
  const [tree, forged] = [join(root, "tree"), join(root, "forged")];
  git("init", "-q");
  git("commit", "-qm", "First", "--allow-empty");
  git("worktree", "add", "-q", tree);
  mkdirSync(forged);
  writeFileSync(join(forged, ".git"), readFileSync(join(tree, ".git")));
  rules.add(allow("make", { workspace: shop }), { decision: "deny", kind: "edit", pattern: "db/**", workspace: shop });
  expect([decision("make", tree), decision("touch db/a", tree), decision("make", forged)]).toEqual([
    "allow",
    "deny",
    "none",
  ]);
});

test("any text is read without throwing, and what has no problem takes any rule and loses none", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      "rules:",
      "rules: []",
      "autopilot: on",
      "\n",
      "\n",
      "\n  - ",
      "\n- ",
      "allow: a",
      "deny: b *",
      "\n    kind: read",
      " # c",
      "---",
      ..."[]{}'\"*&!|>:,\t",
    ),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const written = fc.constantFrom(
    FIRST_TEXT.replace(/^# {3}/gm, "").replace(/^(- allow.*?18:00\n)(.*)/ms, "$2$1"),
    'autopilot: on\r\nrules:\r\n  # Mine\r\n  - allow: git status # safe\r\n\r\n  - deny: "*.pem"\r\n    kind: read\r\n',
    "rules: [{ask: 'a b', kind: tool}, {deny: c}]\n",
    "rules:\n- deny: >-\n    git push\n    --force *\n- ask: make\n    deploy\n",
  );
  const texts = fc.oneof(
    fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join("")),
    // The file is read with each lone carriage return made a line feed.
    mutatedText(written, ["\n---\n", "\n...\n", "? ", "- ", ": ", " # c", "&a ", "*a", "!!str ", "|\n"]).map((text) =>
      text.replace(/\r(?!\n)/g, "\n"),
    ),
  );
  fc.assert(
    fc.property(texts, fc.string({ minLength: 1 }), (text, name) => {
      const before = readRules(text);
      if (before.problem) return void expect(before.problem.line).toBeGreaterThan(0);
      const rule = { decision: "ask", kind: "tool", pattern: name.trim() || "a" };
      const after = readRules(changeRules(text, { add: [rule] }));
      expect([after.problem, after.autopilot]).toEqual([undefined, before.autopilot]);
      expect(after.rules.map((each) => each.rule)).toEqual([...before.rules.map((each) => each.rule), rule]);
    }),
    {
      ...runs(17, 1500),
      examples: ["rules:\n  - allow: git status #\u2028 safe\n", "rules: !!str [{deny: c}]\n"].map((text) => [
        text,
        "a",
      ]),
    },
  );
  expect(readRules("[".repeat(100_000)).problem).toBeDefined();
});
