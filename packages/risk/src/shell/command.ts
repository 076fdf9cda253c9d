import type { Assignment, Command } from "unbash";
import { type Arg, type Call, literal, type State, say } from "../call.ts";
import { rateSetting } from "../programs/environment.ts";
import { programName, rateProgram } from "../programs/programs.ts";
import { rateWindows } from "../programs/windows.ts";
import type { Range, RunCommand } from "../rating.ts";
import { WINDOWS_COMMAND } from "../tables/windows.ts";
import { BUILTINS } from "./builtins.ts";
import { either, type Frame, type Outcome, siteOf, unchanged } from "./frame.ts";
import { redirect } from "./redirections.ts";
import { UNKNOWN, withVariable } from "./state.ts";
import { expand, expandWhole, scan } from "./words.ts";

const COMMAND_WORK = 20;

function assignedValue(frame: Frame, state: State, node: Assignment): Arg {
  if (node.value.type === "Word" && !node.index && !node.append) return expandWhole(frame, state, node.value);
  scan(frame, state, node);
  say(siteOf(frame, state, node), "medium", `What ${node.name} becomes cannot be told`);
  return UNKNOWN;
}

export function assign(frame: Frame, state: State, name: string, value: Arg, range: Range, exported = false): State {
  const script = (code: Arg): void => void frame.evaluate(frame, code, state, range);
  rateSetting({ assessment: frame.assessment, state, range, script }, name, value, exported);
  return withVariable(state, name, value);
}

/** As in `git commit -m "$(cat <<'EOF' …)"`. No other command can have taken a part of this input. */
function printsOwnText({ definitions }: Frame, { name, args, redirects: [only, ...more] }: Command): boolean {
  const isVerbatim = only?.type === "HereDoc" && only.operator === "<<" && !only.descriptor && only.delimiter?.quoted;
  return (
    isVerbatim === true && more.length === 0 && name?.text === "cat" && args.length === 0 && !definitions.has("cat")
  );
}

export function simpleCommand(outer: Frame, state: State, node: Command): Outcome {
  const range = outer.locate(node);
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
    if (word.type === "Word") return expand(outer, state, word);
    const value = assignedValue(outer, state, word);
    return [{ ...value, text: `${word.name}=${value.text}`, range: outer.locate(word) }];
  });
  const { frame, finish } = redirect(outer, state, node.redirects);
  let assigned = state;
  const assignments: Arg[] = [];
  for (const each of node.prefix) {
    if (each.type !== "Assignment") continue;
    const value = assignedValue(outer, assigned, each);
    assignments.push({ ...value, text: `${each.name}=${value.text}` });
    // It holds for `read` alone, and only says how the line is split.
    if (each.name === "IFS" && words[0]?.text === "read") continue;
    assigned = assign(outer, assigned, each.name, value, outer.locate(each), words.length > 0);
  }
  if (WINDOWS_COMMAND.test(node.name?.text ?? "")) {
    rateWindows(siteOf(outer, state, node), outer.source.slice(node.pos, node.end));
  }
  const outcome = invoke(frame, words.length > 0 ? state : assigned, words, range, assignments, assigned);
  // If a redirection fails, the command does not run.
  const mayNotRun = frame.redirections
    .slice(outer.redirections.length)
    .some(({ target }) => !/^(\/dev\/null|[12])$/.test(target));
  return {
    ok: outcome.ok,
    failed: mayNotRun ? [...outcome.failed, state] : outcome.failed,
    output: finish(printsOwnText(frame, node) ? { content: frame.input.content } : outcome.output),
  };
}

function invoke(frame: Frame, state: State, words: Arg[], range: Range, assignments: Arg[], inherited: State): Outcome {
  const { assessment, redirections } = frame;
  assessment.spend(words.reduce((work, word) => work + word.text.length + 1, COMMAND_WORK));
  const known = [...words, ...assignments].every((word) => word.known && !word.below);
  const unknown = words.findIndex((word) => !word.known || word.below);
  const command: RunCommand = {
    words: words.map((word) => word.text),
    assignments: assignments.map((word) => word.text),
    redirections,
    cwd: state.cwd,
    resolved: known && state.cwd !== undefined && redirections.every((each) => each.resolved),
    knownWords: unknown < 0 ? words.length : unknown,
    range,
    level: "low",
    fed: frame.input.fed === true,
    usesFiles: false,
  };
  return assessment.running(command, () => perform(frame, state, words, range, inherited));
}

function perform(frame: Frame, state: State, words: Arg[], range: Range, inherited: State): Outcome {
  const { assessment } = frame;
  const [first, ...args] = words;
  if (!first) return unchanged(state, { content: literal("") });
  const call: Call = {
    assessment,
    state,
    inherited,
    range,
    args,
    name: programName(first),
    input: frame.input,
    output: {},
    run: (inner, within = inherited) => {
      const innerRange = { start: Math.min(inner[0]?.range?.start ?? range.start, range.end), end: range.end };
      call.output = assessment.nested(() => invoke(frame, within, inner, innerRange, [], within)).output;
    },
    script: (code, within = inherited) => {
      // Code that came as input has used that input up.
      const isInput = code === frame.input.content;
      const inner = isInput ? { ...frame, input: {} } : frame;
      const evaluate = () => frame.evaluate(inner, code, within, range);
      call.output = (isInput ? assessment.scripted("input", evaluate) : evaluate()).output;
    },
  };
  if (/^(command|builtin)$/.test(first.text) && BUILTINS.has(args[0]?.text ?? "")) {
    return assessment.nested(() => invoke(frame, state, args, range, [], inherited));
  }
  // A definition may have been made on one branch only, so the name's usual meaning is rated too.
  const defined = frame.definitions.get(first.text)?.(args, state, frame);
  const builtin = first.known ? BUILTINS.get(first.text) : undefined;
  if (!builtin) rateProgram(call, first);
  const outcome =
    builtin?.(call, frame, (code) => frame.evaluate(frame, code, inherited, range)) ?? unchanged(state, call.output);
  if (!defined) return outcome;
  return {
    ok: [...outcome.ok, ...either(defined)],
    failed: [...outcome.failed, ...either(defined)],
    output: defined.output,
  };
}
