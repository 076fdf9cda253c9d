// The commands that change the shell itself.
import { type Arg, byName, type Call, joined, literal, reworded, say } from "../call.ts";
import { normalised } from "../files/places.ts";
import { look } from "../files/read.ts";
import { printEnvironment, rateSetting } from "../programs/environment.ts";
import { runFile } from "../programs/interpreters.ts";
import { type Frame, type Outcome, unchanged } from "./frame.ts";
import { UNKNOWN, withVariable } from "./state.ts";

/** Each later path is resolved from the folder, so a chain of `cd` must not make it ever longer. */
const MAX_FOLDER_LENGTH = 400;

type Builtin = (call: Call, frame: Frame, evaluate: (code: Arg) => Outcome) => Outcome;

const changeFolder: Builtin = (call) => {
  const { state, assessment } = call;
  const given = call.args.filter((arg) => !/^(-[LP]|--)$/.test(arg.text));
  const named = call.name === "popd" ? undefined : given[0];
  const folder = named ?? (call.name === "cd" ? state.variables.get("HOME") : undefined) ?? UNKNOWN;
  const known = folder.known && !folder.below && given.length <= 1 && !/^[-+]/.test(folder.text);
  const real = known ? assessment.places.resolve(folder.text, state.cwd) : undefined;
  if (real === undefined || real.length > MAX_FOLDER_LENGTH) {
    say(call, "medium", "Goes to a folder that cannot be told");
    return { ok: [{ ...state, cwd: undefined }], failed: [state], output: {} };
  }
  look(call, folder);
  // The shell takes `..` off the path as it was typed, unless it is told to follow links.
  const typed = normalised(folder.text.startsWith("/") ? folder.text : `${state.cwd}/${folder.text}`);
  const folders = assessment.places.resolve(typed, "/") === real ? [typed] : [typed, real];
  const ok = folders.map((cwd) => ({ ...state, cwd }));
  return { ok, failed: assessment.facts.isFolder(real) ? [] : [state], output: {} };
};

const declare: Builtin = (call) => {
  let { state } = call;
  if (call.args.every((arg) => arg.text.startsWith("-"))) printEnvironment(call);
  for (const arg of call.args) {
    const [, name, value] = /^(\w+)=(.*)$/s.exec(arg.text) ?? [];
    if (name && value !== undefined) {
      rateSetting({ ...call, range: arg.range }, name, reworded(arg, value), call.name === "export");
      state = withVariable(state, name, reworded(arg, value));
    }
    if (!name || call.name !== "export") say(call, "medium", "Changes the shell's variables");
  }
  return unchanged(state);
};

const readLine: Builtin = (call) => {
  let { state } = call;
  for (const arg of call.args.filter(({ text }) => text !== "-r")) {
    if (!arg.known || !/^\w+$/.test(arg.text)) say(call, "medium", "Changes the shell's variables");
    else {
      rateSetting(call, arg.text, UNKNOWN, false);
      const [files, ...more] = call.input.files ?? [];
      state = withVariable(state, arg.text, files && more.length === 0 ? files : UNKNOWN);
    }
  }
  return unchanged(state);
};

const unset: Builtin = (call) => {
  say(call, "medium", "Changes the shell's variables");
  const names = call.args.filter(({ text }) => call.state.variables.has(text) && text !== "HOME");
  return unchanged(names.reduce((state, { text }) => withVariable(state, text, literal("")), call.state));
};

const alias: Builtin = (call, frame) => {
  say(call, "medium", "Changes what a command's name means");
  for (const arg of call.args) {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(arg.text) ?? [];
    if (!name || !value || !arg.range) continue;
    const { range } = arg;
    call.script(reworded(arg, value));
    frame.definitions.set(name, (args, state, caller) => {
      const definitions = new Map([...caller.definitions].filter(([other]) => other !== name));
      caller.assessment.spend(definitions.size);
      return caller.evaluate({ ...caller, definitions }, joined([literal(value), ...args]), state, range);
    });
  }
  return unchanged(call.state);
};

const setOptions: Builtin = (call) => {
  if (call.args.length === 0) printEnvironment(call);
  else if (!call.args.every(({ text }) => /^([-+][euxv]*o?|pipefail|errexit|nounset|xtrace)$/.test(text))) {
    say(call, "medium", "Changes the shell's options");
  }
  return unchanged(call.state);
};

export const BUILTINS = byName<Builtin>({
  "cd pushd popd": changeFolder,
  "export declare typeset local readonly": declare,
  read: readLine,
  unset,
  alias,
  set: setOptions,
  eval: (call, _, evaluate) => {
    say(call, "medium", "Runs text as a command");
    return evaluate(joined(call.args));
  },
  trap: (call) => {
    say(call, "medium", "Sets a command to run later");
    const code = call.args.find(({ text }) => !text.startsWith("-"));
    if (code) call.script(code);
    return unchanged(call.state);
  },
  "source .": (call) => {
    if (call.args[0]) runFile(call, call.args[0], "shell");
    else say(call, "medium", "Runs a script");
    return unchanged(call.state);
  },
});
