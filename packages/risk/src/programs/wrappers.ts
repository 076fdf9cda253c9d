import { type Arg, type Call, joined, type Program, reworded, say } from "../call.ts";
import { look } from "../files/read.ts";
import { withVariable } from "../shell/state.ts";
import { WRAPPERS, type Wrapper } from "../tables/wrappers.ts";
import { printEnvironment, rateSetting } from "./environment.ts";
import { allowedOptions, options } from "./options.ts";

/** Runs `NAME=value... command`, and says whether there was a command. */
function runWithSettings(call: Call, words: Arg[], from = call.inherited): boolean {
  let state = from;
  for (const [index, word] of words.entries()) {
    const [, name, value = ""] = /^([^=\s/]+)=(.*)$/s.exec(word.text) ?? [];
    if (name === undefined) {
      call.run(words.slice(index), state);
      return true;
    }
    rateSetting({ ...call, range: word.range }, name, reworded(word, value), true);
    state = withVariable(state, name, reworded(word, value));
  }
  return false;
}

function wrapper({ options: spec, skip = 0, code, adds }: Wrapper): Program {
  return (call) => {
    if (call.name === "command" && /^-[vV]$/.test(call.args[0]?.text ?? "")) return;
    if (adds) say(call, ...adds);
    const found = options(call, spec, { stop: true });
    const after = found.operands.slice(skip);
    // Options may follow the skipped operands, as in `su root -c ...`.
    const words = skip > 0 ? options(call, spec, { stop: true, args: after }).operands : after;
    if (!adds) allowedOptions(call, spec, { args: call.args.slice(0, call.args.length - words.length) });
    if (code) call.script(joined(words));
    if (code && words.length === 1) return;
    if (adds) runWithSettings(call, words);
    else if (words.length > 0) call.run(words);
  };
}

const env: Program = (call) => {
  const found = options(call, "-i -uCS= --unset= --chdir= --split-string=", { stop: true });
  if (found.operands.length < call.args.length) say(call, "medium", "Runs a command in a changed environment");
  const [split] = found.values("-S --split-string");
  const [folder] = found.values("-C --chdir");
  if (folder) look(call, folder);
  const { inherited, assessment } = call;
  const cwd = folder ? folder.known && assessment.places.resolve(folder.text, inherited.cwd) : inherited.cwd;
  const words = found.operands.filter(({ text }, index) => index > 0 || text !== "-");
  if (words.length < found.operands.length) say(call, "medium", "Runs a command in a changed environment");
  if (split) call.script(joined([split, ...words]));
  else if (!runWithSettings(call, words, { ...inherited, cwd: cwd || undefined }))
    printEnvironment({ ...call, args: [] });
};

/** Those that take commands among their other words, such as `tmux new -d 'make'`. */
const starter: Program = (call) => {
  say(call, "medium", `Starts commands through ${call.name}`);
  for (const arg of call.args) if (arg.text.includes(" ")) call.script(arg);
  if (call.name === "screen") call.run(options(call, "-S=", { stop: true }).operands);
};

export const WRAPPING_PROGRAMS = new Map<string, Program>([
  ...[...WRAPPERS].map(([name, row]) => [name, wrapper(row)] as const),
  ["env", env],
  ["printenv", printEnvironment],
  ...["tmux", "screen", "concurrently", "hyperfine", "nodemon"].map((name) => [name, starter] as const),
]);
