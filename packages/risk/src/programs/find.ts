import { type Arg, byName, type Call, joined, literal, type Program, reworded, say } from "../call.ts";
import { remove, write } from "../files/change.ts";
import { look } from "../files/read.ts";
import { FD, FIND_TESTS } from "../tables/readers.ts";
import { allowedOptions, options } from "./options.ts";

const MAX_ROOTS = 50;

/** `words` with each placeholder filled by each of the files. */
function runOn(call: Call, words: Arg[], placeholder: string, files: Arg[]): void {
  for (const file of files) {
    call.run(
      words.map((word) => {
        if (word.text === placeholder) return { ...file, range: word.range };
        return word.text.includes(placeholder) ? { ...word, known: false } : word;
      }),
    );
  }
}

/** The names that all files found must have one of. Empty if the expression lets others through. */
function namesIn(expression: Arg[]): string[] {
  const texts = expression.map(({ text }) => text);
  const acts = texts.findIndex((text) => /^-(exec|ok|delete|print)/.test(text));
  const tests = acts < 0 ? texts : texts.slice(0, acts);
  const isName = (index: number): boolean => /^-i?name$/.test(tests[index] ?? "");
  const negated = (index: number): boolean => /^(!|-not)$/.test(tests[index - 1] ?? "");
  const loose = texts.some(
    (text, index) =>
      (/^(-or?|,)$/.test(text) && !(isName(index - 2) && !negated(index - 2) && isName(index + 1))) ||
      (text === "(" && negated(index)) ||
      text === ",",
  );
  const names = tests.filter((_, index) => isName(index - 1) && !negated(index - 1));
  return loose || names.some((name) => /^(\*$|[-(!)])/.test(name)) || names.length > MAX_ROOTS ? [] : names;
}

const find: Program = (call) => {
  const args = call.args.filter(({ text }, index) => index > 0 || !/^-[PE]$/.test(text));
  const start = args.findIndex(({ text }) => /^(-(?![HL]$)|[(!]$)/.test(text));
  const given = start < 0 ? args : args.slice(0, start);
  const expression = start < 0 ? [] : args.slice(start);
  const roots = given.filter(({ text }) => !text.startsWith("-"));
  if (roots.length < given.length) say(call, "medium", "Follows links, which may lead out of the workspace");
  if (roots.length === 0) roots.push(literal("."));
  for (const root of roots) look(call, root);
  const below = namesIn(expression);
  const tests = joined(expression).text.split(/ -(?:exec|print)/)[0] ?? "";
  const noLinks =
    /^(-maxdepth \d+ |-i?name \S+ )*-type f( |$)/.test(tests) &&
    !expression.some(({ text }) => /^(-or?|,)$|\s/.test(text));
  const files = roots.map((root) => ({ ...root, below, noLinks }));
  if (args.some((arg) => !arg.known)) say(call, "medium", "Gives find a word that is not known");
  let listsNames = true;
  const rest = expression.values();
  for (const arg of rest) {
    if (/^-(exec|ok|f?print[fl]|fprint|f?ls)/.test(arg.text)) listsNames = false;
    if (/^-(exec|ok)(dir)?$/.test(arg.text)) {
      const words: Arg[] = [];
      for (let word = rest.next().value; word && word.text !== ";"; word = rest.next().value) {
        if (word.text === "+" && words.at(-1)?.text === "{}") break;
        words.push(word);
      }
      if (arg.text !== "-exec") say(call, "medium", "Runs a command in each folder that it finds", arg);
      runOn(call, words, "{}", files);
    } else if (arg.text === "-delete") {
      const onlyEmpty =
        expression.some(({ text }) => text === "-empty") &&
        expression.every(({ text }) => !/^(-or?|!|-not)$/.test(text));
      for (const file of files) {
        if (onlyEmpty) write(call, reworded(file, file.text), "Deletes what is empty in");
        else remove(call, file);
      }
    } else if (/^-f(print[0f]?|ls)$/.test(arg.text)) write(call, rest.next().value ?? arg);
    else if (FIND_TESTS.get(arg.text) === 1) rest.next();
    else if (!FIND_TESTS.has(arg.text)) say(call, "medium", `What ${arg.text} makes find do is not known`, arg);
  }
  call.output = listsNames ? { files } : {};
};

const fd: Program = (call) => {
  const at = call.args.findIndex(({ text }) => /^(-[xX]|--exec(-batch)?)$/.test(text));
  const found = allowedOptions(call, FD, { args: at < 0 ? call.args : call.args.slice(0, at) });
  const roots = found.operands.length > 1 ? found.operands.slice(1) : [literal(".")];
  for (const root of roots) look(call, root);
  if (at < 0) return;
  say(call, "medium", "Runs a command on each file that it finds");
  const below = found.values("-e --extension").map(({ text }) => `*.${text}`);
  runOn(
    call,
    [...call.args.slice(at + 1), literal("{}")],
    "{}",
    roots.map((root) => ({ ...root, below })),
  );
};

const xargs: Program = (call) => {
  const spec =
    "-0rtpx -i? -IJnPLdsE= -a< --null --no-run-if-empty --max-args= --max-procs= --delimiter= --replace? --arg-file< -j=";
  const found = options(call, spec, { stop: true });
  const split = found.operands.findIndex(({ text }) => text === ":::");
  const words = split < 0 ? found.operands : found.operands.slice(0, split);
  say(call, "medium", `Runs ${words[0]?.text ?? "echo"} on words from its input`);
  const { content, files = [] } = call.input;
  const listed = split < 0 ? (content?.text.match(/\S+/g) ?? []).map(literal) : found.operands.slice(split + 1);
  const inputs = [...files, ...listed];
  if (inputs.length === 0) inputs.push({ text: "the files in its input", known: false });
  const placeholder = found.values("-I -J -i --replace")[0]?.text || "{}";
  if (call.name === "parallel" && words.length === 1 && words[0]?.text.includes(" ")) call.script(words[0]);
  else if (words.some(({ text }) => text.includes(placeholder))) runOn(call, words, placeholder, inputs);
  else call.run([...(words.length > 0 ? words : [literal("echo")]), ...inputs]);
  call.output = {};
};

export const FINDERS = byName({ "find gfind": find, "fd fdfind": fd, "xargs parallel": xargs });
