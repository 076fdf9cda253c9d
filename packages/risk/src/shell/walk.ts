// Follows shell code in the order in which it would run, through every branch.
import type * as Shell from "unbash";
import { parse } from "unbash";
import type { Assessment } from "../assessment.ts";
import { type Arg, literal, type State, type Stream, say } from "../call.ts";
import { look } from "../files/read.ts";
import { rateUnseenCode } from "../programs/interpreters.ts";
import { rateWindows } from "../programs/windows.ts";
import type { Range } from "../rating.ts";
import { assign, simpleCommand } from "./command.ts";
import { either, type Frame, type Outcome, siteOf, unchanged } from "./frame.ts";
import { redirect } from "./redirections.ts";
import { distinct, firstState, isSame, UNKNOWN, widened, withArguments } from "./state.ts";
import { arithmetic, expand, expandWhole } from "./words.ts";

type Node = Shell.PipelineNode | Shell.AndOr | Shell.CompoundList;

/** Shells differ on these, and a person cannot see them. */
const HIDDEN = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069\uffff]/u;

export function rateShell(assessment: Assessment, command: string, cwd: string): void {
  const range = { start: 0, end: command.length };
  const frame: Frame = {
    assessment,
    source: command,
    input: {},
    redirections: [],
    definitions: new Map(),
    substitute,
    evaluate,
    // The parser may count past a backslash that ends the text.
    locate: ({ pos, end }) => ({ start: pos, end: Math.min(end, command.length) }),
  };
  const state = firstState(assessment, cwd);
  const site = { assessment, state, range };
  if (!state.cwd || assessment.places.zone(state.cwd) !== "workspace")
    assessment.addForLevel({ level: "medium", text: "Runs outside a project's folder", range });
  assessment.scripted("code", () => {
    if (HIDDEN.test(command)) say(site, "medium", "Holds hidden characters");
    script(frame, parse(command), state);
  });
}

function evaluate(outer: Frame, code: Arg, state: State, around: Range): Outcome {
  const range = code.range ?? around;
  const { assessment } = outer;
  assessment.spend(code.text.length);
  if (!code.known) rateUnseenCode({ assessment, state, range });
  // A part can be marked only if the code stands in the command letter for letter.
  const visible = outer.locate({ pos: 0, end: outer.source.length });
  const exact = visible.end - visible.start === outer.source.length;
  const at = exact ? outer.source.slice(range.start - visible.start, range.end - visible.start).indexOf(code.text) : -1;
  const locate: Frame["locate"] = ({ pos, end }) =>
    at < 0 ? range : { start: range.start + at + pos, end: range.start + at + Math.min(end, code.text.length) };
  const inner = { ...outer, source: code.text, locate };
  return assessment.nested(() => assessment.scripted("code", () => script(inner, parse(code.text), state)));
}

function substitute(outer: Frame, node: Shell.ParsedScript, state: State): Outcome {
  const frame = { ...outer, redirections: [] };
  const decoded =
    node.source === undefined
      ? frame
      : { ...frame, source: node.source, locate: () => outer.locate({ pos: 0, end: outer.source.length }) };
  return outer.assessment.nested(() => script(decoded, node, state));
}

function script(frame: Frame, node: Shell.ParsedScript, state: State): Outcome {
  const outcome = sequence(frame, node.commands, [state]);
  const [error] = node.errors ?? [];
  if (error) {
    const site = siteOf(frame, state, { pos: Math.min(error.pos, node.end), end: node.end });
    frame.assessment.complete = false;
    say(site, "medium", `Cannot be read as a shell command: ${error.message}`);
    rateWindows(site, frame.source.slice(node.pos, node.end));
  }
  return outcome;
}

function combined(outputs: Stream[]): Stream {
  if (outputs.length === 1) return outputs[0] ?? {};
  const text = outputs.map((output) => output.content?.text ?? "").join("");
  return text ? { content: { text, known: false } } : {};
}

function fromEach(frame: Frame, node: Node, states: State[]): Outcome {
  if (states.length === 1 && states[0]) return walk(frame, node, states[0]);
  const outcomes = distinct(states).map((state) => walk(frame, node, state));
  return {
    ok: outcomes.flatMap(({ ok }) => ok),
    failed: outcomes.flatMap(({ failed }) => failed),
    output: combined(outcomes.map(({ output }) => output)),
  };
}

function sequence(frame: Frame, statements: readonly Shell.Statement[], states: State[]): Outcome {
  let outcome: Outcome = { ok: states, failed: states, output: {} };
  const outputs: Stream[] = [];
  for (const { command, background } of statements) {
    const before = distinct(either(outcome));
    outcome = fromEach(frame, command, before);
    outputs.push(outcome.output);
    if (background) outcome = { ok: before, failed: before, output: {} };
  }
  return { ...outcome, output: combined(outputs) };
}

function andOr(frame: Frame, node: Shell.AndOr, state: State): Outcome {
  let [ok, failed]: [State[], State[]] = [[state], []];
  const outputs: Stream[] = [];
  for (const [index, command] of node.commands.entries()) {
    const onFailure = node.operators[index - 1] === "||";
    const taken = onFailure ? failed : ok;
    // A branch that seems out of reach is rated all the same.
    const next = fromEach(frame, command, taken.length > 0 ? taken : [state]);
    outputs.push(next.output);
    ok = distinct(onFailure ? [...ok, ...(taken.length > 0 ? next.ok : [])] : next.ok);
    failed = distinct(onFailure ? (taken.length > 0 ? next.failed : []) : [...failed, ...next.failed]);
  }
  return { ok, failed, output: combined(outputs) };
}

function pipeline(frame: Frame, node: Shell.Pipeline, state: State): Outcome {
  let last = unchanged(state);
  for (const [index, command] of node.commands.entries()) {
    last = walk(index === 0 ? frame : { ...frame, input: { ...last.output, fed: true } }, command, state);
  }
  // zsh runs the last part in this shell, and bash does not.
  const states = distinct([...either(last), state]);
  return { ok: states, failed: states, output: last.output };
}

function anyOf(states: State[], outputs: Stream[] = []): Outcome {
  const all = distinct(states);
  return { ok: all, failed: all, output: combined([...outputs, {}]) };
}

/** Repeats a body, forgetting what it changes, until a pass can meet nothing new. */
function loop(state: State, pass: (state: State) => State[]): Outcome {
  const after = pass(state);
  let [before, next] = [state, after.reduce(widened, state)];
  while (!isSame(before, next)) [before, next] = [next, pass(next).reduce(widened, next)];
  return anyOf([state, ...after, next]);
}

function forEach(frame: Frame, node: Shell.For | Shell.Select, state: State): Outcome {
  const values = node.wordlist?.flatMap((word) => expand(frame, state, word)) ?? [];
  const name = node.name.value;
  const pass = (from: State, value: Arg): State[] =>
    either(walk(frame, node.body, assign(frame, from, name, value, frame.locate(node.name))));
  // A `break` may end it after any pass.
  let [current, exits] = [[state], [state]];
  for (const [index, value] of (values.length > 0 ? values : [UNKNOWN]).entries()) {
    if (index > 0 && !frame.assessment.canAffordDetail) {
      return anyOf([...exits, ...loop(current.reduce(widened), (from) => pass(from, UNKNOWN)).ok]);
    }
    current = distinct(current.flatMap((from) => pass(from, value)));
    const isMany = !value.known || value.below || node.type === "Select";
    if (isMany) current = distinct(current.flatMap((each) => loop(each, (from) => pass(from, value)).ok));
    exits = distinct([...exits, ...current]);
  }
  return anyOf(exits);
}

function branches(frame: Frame, node: Shell.If, state: State): Outcome {
  let untaken = [state];
  const outcomes: Outcome[] = [];
  for (const branch of [node, ...node.elif]) {
    const tested = fromEach(frame, branch.clause, untaken);
    outcomes.push(fromEach(frame, branch.then, tested.ok));
    if (tested.failed.length > 0) untaken = tested.failed;
  }
  if (node.else) outcomes.push(fromEach(frame, node.else, untaken));
  return anyOf(
    [...outcomes.flatMap(either), ...(node.else ? [] : untaken)],
    outcomes.map(({ output }) => output),
  );
}

function startsCommand(source: string, at: number): boolean {
  const start = /(?<=(^|[\n;&|({`]|[\s;](then|else|do))[ \t]*)/y;
  start.lastIndex = at;
  return start.test(source);
}

function define(frame: Frame, node: Shell.Function, state: State): Outcome {
  const name = node.name.value;
  const site = siteOf(frame, state, node);
  // The parser drops the assignments and redirections before a definition, and reports no error.
  if (!startsCommand(frame.source, node.pos)) frame.assessment.complete = false;
  let running = false;
  const call = (args: Arg[], from: State, { input, redirections }: Frame): Outcome => {
    if (running) {
      const forks = /[^|]\|[^|]|[^&>]&[^&>]/.test(frame.source.slice(node.pos, node.end));
      if (forks) say(site, "critical", "Starts copies of itself until the computer stalls");
      frame.assessment.spend(node.end - node.pos);
      return unchanged(from);
    }
    running = true;
    const outcome = walk({ ...frame, input, redirections }, node.body, withArguments(from, args));
    running = false;
    return outcome;
  };
  say(site, "medium", `Defines ${name}, which changes what that name runs`);
  frame.definitions.set(name, call);
  // The shell may outlive this command, so the body counts even if nothing here calls it.
  call([], state, frame);
  return unchanged(state);
}

function test(frame: Frame, node: Shell.TestExpression, state: State): void {
  const site = siteOf(frame, state, node);
  if (node.type === "TestLogical") for (const operand of node.operands) test(frame, operand, state);
  else if (node.type === "TestNot") test(frame, node.operand, state);
  else if (node.type === "TestGroup") frame.assessment.nested(() => test(frame, node.expression, state));
  else if (node.type === "TestUnary") {
    const operand = expandWhole(frame, state, node.operand);
    if (/^-[vR]$/.test(node.operator)) say(site, "medium", "Tests a variable by name, which can run commands");
    else if (!/^-[nz]$/.test(node.operator)) look(site, operand);
  } else {
    const sides = [node.left, node.right].map((side) => expandWhole(frame, state, side));
    if (node.operator.startsWith("-") && !sides.every(({ text }) => /^(-?\d+|\$[?#])$/.test(text))) {
      say(site, "medium", "Compares values that are not known, which can run commands");
    }
  }
}

function compound(
  frame: Frame,
  node: Exclude<Shell.CompoundCommand | Shell.Coproc, Shell.TestCommand>,
  state: State,
): Outcome {
  switch (node.type) {
    case "BraceGroup":
      return walk(frame, node.body, state);
    case "Subshell":
      return unchanged(state, walk(frame, node.body, state).output);
    case "Coproc":
      say(siteOf(frame, state, node), "medium", "Starts a command that stays in the background");
      walk(frame, node.body, state);
      return unchanged(state);
    case "If":
      return branches(frame, node, state);
    case "For":
    case "Select":
      return forEach(frame, node, state);
    case "While":
      return loop(state, (from) => {
        const tested = either(walk(frame, node.clause, from));
        return [...tested, ...either(fromEach(frame, node.body, tested))];
      });
    case "ArithmeticFor":
      for (const part of [node.initialize, node.test, node.update]) arithmetic(frame, state, part);
      return loop(state, (from) => either(walk(frame, node.body, from)));
    case "ArithmeticCommand":
      // A POSIX shell reads `((x))` as two subshells.
      say(siteOf(frame, state, node), "medium", "Does arithmetic, which can set variables and run commands");
      arithmetic(frame, state, node.expression);
      asSubshells(frame, node, state);
      return unchanged(state);
    case "Case": {
      expandWhole(frame, state, node.word);
      let states = [state];
      for (const item of node.items) {
        for (const pattern of item.pattern) expandWhole(frame, state, pattern);
        states = distinct([...states, ...either(fromEach(frame, item.body, states))]);
      }
      return anyOf(states);
    }
  }
}

function asSubshells(frame: Frame, node: Shell.ArithmeticCommand, state: State): void {
  if (/^\s*[a-z]+ +[^\s<>=+*%]/.test(node.body)) evaluate(frame, literal(node.body), state, frame.locate(node));
}

function walk(frame: Frame, node: Node, state: State): Outcome {
  frame.assessment.spend(5 + state.variables.size / 4);
  switch (node.type) {
    case "Command":
      frame.assessment.spend(node.end - node.pos);
      return simpleCommand(frame, state, node);
    case "CompoundList":
      return sequence(frame, node.commands, [state]);
    case "AndOr":
      return andOr(frame, node, state);
    case "Pipeline":
      return pipeline(frame, node, state);
    case "Function":
      return define(frame, node, state);
    case "TestCommand":
      frame.assessment.spend(node.end - node.pos);
      test(frame, node.expression, state);
      return unchanged(state);
    case "Redirected": {
      const redirected = redirect(frame, state, node.redirects);
      const outcome = walk(redirected.frame, node.command, state);
      // If a redirection fails, the group does not run.
      return { ...outcome, failed: [...outcome.failed, state], output: redirected.finish(outcome.output) };
    }
    default:
      return frame.assessment.nested(() => compound(frame, node, state));
  }
}
