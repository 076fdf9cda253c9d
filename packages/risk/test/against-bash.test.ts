// Bash as a second opinion on what a text means. It only prints words or reprints a script, and has no program to run.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { mutatedText } from "../../../fuzz/mutate.ts";
import { runs } from "../../../fuzz/runs.ts";
import { casesIn, newWorkspace, SHELL_SYNTAX } from "./workspace.ts";

const { shell, workspace, home, remove } = newWorkspace();
afterAll(remove);

function bash(words: string[], input = "") {
  const env = { HOME: home, PATH: "/nonexistent", LC_ALL: "C.UTF-8" };
  return spawnSync("/bin/bash", ["--norc", ...words], { input, cwd: workspace, env, encoding: "utf8", maxBuffer: 1e9 });
}

const VARIABLES = `a='x  y' e= b='{p,q}' s='\\n' t='~' l=' z '`;
// With no operator, parenthesis, backtick or line break, no arrangement of these can start a command.
const PIECES =
  String.raw`x y 1 0 3 - / . .. = : , { } { } ' ' " " \ \\ # ~ ~/ % + @ ! é "" '' $ $a $e $b $s $t $l "$a" "$e" $'
  $" \n \t \x41 \101 \u00e9 \0 \cA {x,y} {,} {1..3} $HOME`
    .split(/\s+/)
    .concat(
      " ",
      " ",
      "\t",
      "\r",
      "\u00a0",
      "\uffff",
      ...["a}", "e}", "e:-", "a:-", "e-", "a:+", "e:="].map((rest) => `\${${rest}`),
    );

/** Words on which we once disagreed. */
const FINDINGS = ['""""', '{"",x}', "x\uffff", "$e{x,y}", "{$e,x}y", "$e~/x", "~$HOME", "$a$%", "$" + "{a:-{,}{x,y}"];

test("the words of a command that is rated low are the words that bash makes", () => {
  const line = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }).map((all) => all.join(""));
  const known = [...FINDINGS, ...new Set(fc.sample(line, runs(21, 800)))].flatMap((text) => {
    const { commands, level } = shell(`${VARIABLES}; echo ${text}`);
    const last = commands.at(-1);
    return level === "low" && last?.resolved ? [{ text, words: last.words.slice(1) }] : [];
  });
  const show = `show() { for word; do printf '%s\\0' "$word"; done; printf 'whole'; }`;
  const asked = known.map(
    ({ text }) => `${VARIABLES}; eval 'show ${text.replaceAll("'", "'\\''")}'\nprintf '\\0next\\0'`,
  );
  const answers = bash([], [show, ...asked].join("\n")).stdout.split("\0next\0");
  const compared = known
    .map((one, index) => ({ ...one, bash: answers[index].split("\0") }))
    // What bash refuses, it does not run.
    .filter(({ bash }) => bash.pop() === "whole")
    // `~name` is taken for that user's home, whether there is such a user or not.
    .filter(({ words }) => !words.some((word) => word.startsWith("/home/") && !word.startsWith(home)));
  expect(compared.length).toBeGreaterThan(250);
  const differing = compared.filter(({ words, bash }) => JSON.stringify(words) !== JSON.stringify(bash));
  expect(differing.slice(0, 30).map((one) => JSON.stringify(one))).toEqual([]);
});

test("a mutated script that is rated low is still low as bash reprints it", () => {
  const harmless = casesIn("reading.txt").filter(({ max, command }) => max === "low" && !/rm -rf|\| sh/.test(command));
  const hiding = ["echo 'a\nintruder'", 'echo "a; intruder"', "ls # ; intruder", "cat <<'E'\n$(intruder)\nE\nls"];
  const sample = fc.oneof(fc.constantFrom(...harmless.map(({ command }) => command)), fc.constantFrom(...hiding));
  const words = [...SHELL_SYNTAX, "\nintruder\n", "; intruder ", "$(intruder)", "`intruder`"];
  const script = join(home, "script");
  let compared = 0;
  const property = fc.property(mutatedText(sample, words), (text) => {
    if (shell(text).level !== "low" || !text.includes("intruder")) return;
    writeFileSync(script, text);
    const { stdout } = bash(["--pretty-print", script]);
    if (stdout.includes("intruder")) compared++;
    expect(
      shell(stdout).commands.map(({ words }) => words[0]),
      stdout,
    ).not.toContain("intruder");
  });
  fc.assert(property, runs(22, 100));
  expect(compared).toBeGreaterThan(0);
});
