import type { Assessment } from "../assessment.ts";
import { type Arg, literal, type State } from "../call.ts";

const MAX_STATES = 6;
const MAX_VARIABLES = 100;

export const UNKNOWN: Arg = { text: "", known: false };

export function firstState({ facts, places }: Assessment, cwd: string): State {
  const given = { HOME: facts.home, COMPA_HOME: facts.compaHome, TMPDIR: facts.temp[0] ?? "/tmp" };
  const variables = new Map(Object.entries(given).map(([name, value]) => [name, literal(value)]));
  return { cwd: places.resolve(cwd, places.workspace), variables };
}

/** Past the limit a new variable is left out, which makes it unknown. */
export function withVariable(state: State, name: string, value: Arg): State {
  if (state.variables.size >= MAX_VARIABLES && !state.variables.has(name)) return state;
  return { ...state, variables: new Map(state.variables).set(name, value) };
}

export function hasOwnVariables(state: State): boolean {
  return [...state.variables.keys()].some((name) => !/^(HOME|COMPA_HOME|TMPDIR)$/.test(name));
}

export function withArguments(state: State, args: Arg[], first = 1): State {
  const variables = new Map([...state.variables].filter(([name]) => !/^(\d|@)$/.test(name)));
  for (const [index, arg] of args.slice(0, 9).entries()) variables.set(String(index + first), arg);
  const [only, ...more] = args.slice(1 - first);
  if (only && more.length === 0) variables.set("@", only);
  return { ...state, variables };
}

function isSameValue(a: Arg | undefined, b: Arg | undefined): boolean {
  return (
    a === b ||
    (a?.known === false && b?.known === false) ||
    (a?.text === b?.text && a?.known === b?.known && a?.below === b?.below)
  );
}

export function isSame(a: State, b: State): boolean {
  if (a === b) return true;
  if (a.cwd !== b.cwd || a.variables.size !== b.variables.size) return false;
  return (
    a.variables === b.variables || [...a.variables].every(([name, value]) => isSameValue(value, b.variables.get(name)))
  );
}

/** One state that covers both: what differs becomes unknown. */
export function widened(a: State, b: State): State {
  const variables = new Map(a.variables);
  for (const name of [...a.variables.keys(), ...b.variables.keys()]) {
    if (!isSameValue(a.variables.get(name), b.variables.get(name))) variables.set(name, UNKNOWN);
  }
  return { ...a, cwd: a.cwd === b.cwd ? a.cwd : undefined, variables };
}

export function distinct(states: State[]): State[] {
  const kept: State[] = [];
  for (const state of states) {
    if (kept.some((other) => isSame(state, other))) continue;
    const last = kept.length >= MAX_STATES ? kept.pop() : undefined;
    kept.push(last ? widened(last, state) : state);
  }
  return kept;
}
