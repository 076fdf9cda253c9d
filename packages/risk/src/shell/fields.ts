// Braces, splitting, `~` and globs. They work on a pattern: text in which a backslash quotes the next character.
import { type Arg, type Site, say } from "../call.ts";
import { mayMatch } from "../files/wildcard.ts";

/** Marks a pattern that holds something unknown. */
export const HOLE = "\0";
/** Quotes make a word even of nothing. This stands for them until the splitting is done. */
export const EMPTY = "\uffff";
const MAX_ALTERNATIVES = 256;
const MAX_BRACED_LENGTH = 4096;
const MAX_MATCHES = 2000;
const FOLDER_WORK = 200;

export function quote(text: string): string {
  return text.replace(/[\\*?[\]{},~\s\uffff]/g, "\\$&");
}

export function unquote(pattern: string): string {
  return pattern.replace(/\\(.)|[\0\uffff]/gs, "$1");
}

/** The pattern for text that is written with no quotes. */
export function bare(text: string): string {
  return text.replace(/\\.|\uffff/gs, (found) => (found === "\\\n" ? "" : found === EMPTY ? quote(found) : found));
}

/** The same length, with each quoted character blanked, so that what is left is syntax. */
function syntaxOf(pattern: string): string {
  return pattern.replace(/\\./gs, "__");
}

function alternatives(pattern: string): string[] | undefined {
  if (!pattern.includes("{")) return [pattern];
  if (pattern.length > MAX_BRACED_LENGTH) return syntaxOf(pattern).includes("{") ? undefined : [pattern];
  const all = [pattern];
  const done: string[] = [];
  for (let each = all.pop(); each !== undefined; each = all.pop()) {
    const text = each;
    const group = [...syntaxOf(text).matchAll(/\{[^{}]*\}/g)].find(([inner]) => /,|\.\./.test(inner));
    if (!group) {
      if (/\{.*,/s.test(syntaxOf(text))) return undefined;
      done.push(text);
      continue;
    }
    const [before, after] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
    let at = group.index + 1;
    const listed = group[0]
      .slice(1, -1)
      .split(",")
      .map(({ length }) => {
        at += length + 1;
        return text.slice(at - length - 1, at - 1);
      });
    const choices = listed.length > 1 ? listed : sequence(group[0]);
    if (!choices || all.length + done.length + choices.length > MAX_ALTERNATIVES) return undefined;
    all.push(...choices.map((choice) => before + choice + after).reverse());
  }
  return done;
}

/** Braces are expanded first, so `$A{B,}` holds the variable AB. */
export function bracesMakeNames(text: string): boolean {
  const namesIn = (each: string): string[] => each.match(/\$.?\w*/gs) ?? [];
  const written = new Set(namesIn(text));
  return (
    written.size > 0 &&
    !alternatives(text)
      ?.flatMap(namesIn)
      .every((name) => written.has(name))
  );
}

function sequence(group: string): string[] | undefined {
  const [, from, to] = (/^\{(0|[1-9]\d*)\.\.([1-9]\d*)\}$/.exec(group) ?? []).map(Number);
  if (from === undefined || to === undefined || to < from || to - from > MAX_ALTERNATIVES) return undefined;
  return Array.from({ length: to - from + 1 }, (_, index) => String(from + index));
}

export function withHome(site: Site, pattern: string): string {
  const [prefix] = /^~[^/\\]*(?=\/|$)/.exec(pattern) ?? [];
  if (!prefix) return pattern;
  const home = site.state.variables.get("HOME");
  const rest = pattern.slice(prefix.length);
  if (prefix === "~") return home?.known ? quote(home.text) + rest : HOLE + pattern;
  if (prefix === "~root") return `/root${rest}`;
  return /^~[a-z]/i.test(prefix) ? `/home/${prefix.slice(1)}${rest}` : HOLE + pattern;
}

function matches(site: Site, pattern: string): string[] | undefined {
  const { assessment, state } = site;
  let found = [""];
  for (const [index, step] of pattern.split("/").entries()) {
    const glob = unquote(step);
    const next: string[] = [];
    for (const path of found) {
      const prefix = index === 0 ? "" : `${path}/`;
      if (!/[*?[]/.test(syntaxOf(step))) {
        next.push(prefix + glob);
        continue;
      }
      const folder = assessment.places.resolve(prefix || ".", state.cwd);
      if (!folder || !assessment.canAffordDetail) return undefined;
      const names = assessment.facts.list(folder).map(({ name }) => name);
      assessment.spend(FOLDER_WORK + names.length * glob.length);
      // Some shells let `.*` match the parent folder.
      if (glob.startsWith(".") && step !== pattern.slice(-step.length)) names.push("..");
      for (const name of names) {
        if ((glob.startsWith(".") || !name.startsWith(".")) && (name === glob || mayMatch(glob, name)))
          next.push(prefix + name);
      }
    }
    if (next.length > MAX_MATCHES) return undefined;
    found = next;
  }
  return found.sort();
}

function globbed(site: Site, pattern: string): Arg[] {
  const arg: Arg = { text: unquote(pattern), known: !pattern.includes(HOLE), range: site.range };
  const syntax = syntaxOf(pattern);
  if (!/[*?]/.test(syntax) && !(syntax.includes("[") && syntax.includes("]"))) return [arg];
  const glob = arg.text;
  if (!arg.known || site.state.elsewhere || glob.length > MAX_BRACED_LENGTH)
    return [{ ...arg, glob, known: arg.known && glob.length <= MAX_BRACED_LENGTH }];
  // Under zsh, `**` goes to any depth.
  const [, root, name] = /^([^*?[]+)\/\*\*\/([^/]+)$/.exec(glob) ?? [];
  if (root && name) return [{ ...arg, text: root, glob, below: name === "*" ? [] : [name] }];
  const found = syntax.includes("**") ? undefined : matches(site, pattern);
  if (!found) say(site, "medium", `${glob} matches more files than can be checked`);
  if (found?.some((path) => path.startsWith("-")))
    say(site, "medium", `${glob} matches a name that reads as an option`);
  return (found?.length ? found : [glob]).map((text) => ({ ...arg, text, glob }));
}

/** The words that one pattern becomes. */
export function fields(site: Site, pattern: string): Arg[] {
  const braced = alternatives(pattern) ?? [HOLE + pattern];
  return braced.flatMap((each) => {
    site.assessment.spend(each.length);
    const spans = [...syntaxOf(each).matchAll(/[^ \t\n]+/g)];
    const words = spans.map((span) => withHome(site, each.slice(span.index, span.index + span[0].length)));
    // An empty quote has done its work now, and would hide a glob's match.
    return words.flatMap((word) => globbed(site, word.replace(/(\\.)|\uffff/gs, "$1")));
  });
}
