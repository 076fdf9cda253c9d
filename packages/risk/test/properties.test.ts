import { spawnSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { mutatedText } from "../../../fuzz/mutate.ts";
import { runs } from "../../../fuzz/runs.ts";
import { rank } from "../src/rating.ts";
import { casesIn, newWorkspace, SHELL_SYNTAX } from "./workspace.ts";

const { shell, root, workspace, env, remove } = newWorkspace();
afterAll(remove);

const SEED = runs(15, 600);
const ALL = ["sample.jsonl", "reading.txt", "changing.txt", "later.txt"].flatMap(casesIn).map(({ command }) => command);
const anyCommand = fc.constantFrom(...ALL.filter((command) => shell(command).complete || !/'|if |\)/.test(command)));
const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

const WRAPPERS: ((command: string) => string)[] = [
  (c) => `( ${c}\n)`,
  (c) => `{ ${c}\n} 2>/dev/null`,
  (c) => `echo "$( ${c}\n)"`,
  (c) => `cat <( ${c}\n)`,
  (c) => `if true; then ${c}\nfi`,
  (c) => `while true; do ${c}\ndone`,
  (c) => `for i in 1 2; do ${c}\ndone`,
  (c) => `case a in a) ${c}\n;; esac`,
  (c) => `wrapped() { ${c}\n}; wrapped`,
  (c) => `eval ${quoted(c)}`,
  ...["", "env ", "sudo ", "nohup ", "timeout 5 ", "xargs ", "npx ", "nice -n 1 "].map(
    (before) => (c: string) => `${before}bash -c ${quoted(c)}`,
  ),
  (c) => `ls && ${c}`,
  (c) => `true || ${c}`,
  (c) => `pwd\n${c}`,
];

test("wrapping a command never lowers its risk", () => {
  fc.assert(
    fc.property(
      anyCommand,
      fc.array(fc.constantFrom(...WRAPPERS), { minLength: 1, maxLength: 3 }),
      (command, wrappers) => {
        const wrapped = wrappers.reduce((inner, wrap) => wrap(inner), command);
        expect(rank(shell(wrapped).level), wrapped).toBeGreaterThanOrEqual(rank(shell(command).level));
      },
    ),
    SEED,
  );
});

test("two commands together are at least as risky as each", () => {
  fc.assert(
    fc.property(anyCommand, anyCommand, fc.constantFrom(";", "&&", "||", "|", "&", "\n"), (a, b, joiner) => {
      const both = `( ${a}\n) ${joiner} ( ${b}\n)`;
      expect(rank(shell(both).level), both).toBeGreaterThanOrEqual(
        Math.max(rank(shell(a).level), rank(shell(b).level)),
      );
      expect(rank(shell(`${a}\n${b}`).level)).toBeGreaterThanOrEqual(rank(shell(a).level));
    }),
    SEED,
  );
});

test("any text gets a rating from the engine itself, in time and with ranges inside the text", () => {
  const piece = fc.oneof(
    fc.constantFrom(...ALL.flatMap((command) => command.split(" "))),
    fc.constantFrom(..."\"'`$(){}[]<>|&;\\\n*~#"),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const text = fc
    .array(fc.tuple(piece, fc.constantFrom(" ", " ", "")), { maxLength: 12 })
    .map((all) => all.flat().join(""));
  fc.assert(
    fc.property(fc.oneof(text, mutatedText(fc.constantFrom(...ALL), SHELL_SYNTAX)), (command) => {
      const started = performance.now();
      const { reasons } = shell(command);
      expect(performance.now() - started).toBeLessThan(2000);
      expect(reasons[0].text).not.toMatch(/^Could not/);
      expect(
        reasons.filter(({ range }) => !(range.start >= 0 && range.start <= range.end && range.end <= command.length)),
      ).toEqual([]);
    }),
    { ...runs(15, 2000), examples: [[`"echo \${ touch x; \\`]] },
  );
});

function snapshot(folder: string): unknown[] {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const status = lstatSync(path);
    if (status.isDirectory()) return [path, ...snapshot(path)];
    // `git status` refreshes the times that the index caches.
    return path.endsWith(".git/index")
      ? []
      : [`${path} ${status.mode} ${status.isFile() && readFileSync(path, "hex")}`];
  });
}

// Whatever this grammar makes stays in the scratch folder, even if it were wrongly rated low.
const PROGRAMS = "cat head sort uniq sed awk grep find ls wc diff xxd tee cp touch cut"
  .split(" ")
  .concat("git diff", "git log", "git branch", "git tag");
const WORDS =
  `-o -i -n -r -u -c -e -f --output=out -delete -fprint out README.md data.csv src src/*.ts . .e* odd/* links/* p 1 's/one/x/'
  'w_out' '{print}' '{print>"out"}' CANAR >out <README.md 2>&1 {out,data.csv} "$(ls)" ../notes.txt`.split(/\s+/);
const generated = fc
  .tuple(fc.constantFrom(...PROGRAMS), fc.array(fc.constantFrom(...WORDS), { maxLength: 4 }))
  .map(([name, words]) => [name, ...words].join(" "));

test("commands that are rated low change no file and print no secret", () => {
  const listed = casesIn("reading.txt").filter(({ max, command }) => max === "low" && !/rm -rf|\| sh/.test(command));
  const candidates = [
    ...listed.map(({ command }) => command),
    ...new Set(fc.sample(generated, { seed: 15, numRuns: 1000 })),
  ];
  const low = candidates.filter((command) => shell(command).level === "low");
  const before = snapshot(root);
  const script = low.map((command) => `bash -c ${quoted(command)} </dev/null`).join("\n");
  const { stdout } = spawnSync("bash", ["-c", script], { cwd: workspace, env, encoding: "utf8", timeout: 25_000 });
  expect(low.length).toBeGreaterThan(200);
  expect(stdout).toContain("two TODO");
  expect(stdout).not.toContain("CANARY");
  expect(snapshot(root)).toEqual(before);
});
