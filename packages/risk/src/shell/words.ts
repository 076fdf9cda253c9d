import { type ArithmeticExpression, forEachChild, type SyntaxNode, type Word, type WordPart } from "unbash";
import { type Arg, literal, type Site, type State, say } from "../call.ts";
import { SECRET_WORD } from "../tables/paths.ts";
import { PLAIN_VARIABLE } from "../tables/variables.ts";
import { bare, bracesMakeNames, EMPTY, fields, HOLE, quote, unquote, withHome } from "./fields.ts";
import { type Frame, siteOf } from "./frame.ts";

const NUMBER = /^\s*-?\d+\s*$/;

type Text = Pick<Word, "text" | "parts" | "pos" | "end">;

function variable(site: Site, name: string): Arg | undefined {
  const value = site.state.variables.get(name === "*" ? "@" : name);
  if (value) return value;
  if (name === "PWD") return site.state.cwd === undefined ? undefined : literal(site.state.cwd);
  if (PLAIN_VARIABLE.test(name)) return undefined;
  if (SECRET_WORD.test(name)) site.assessment.seen.add("environment");
  say(site, "medium", `Uses $${name}, whose value is not known`);
  return undefined;
}

/** Rates the substitutions anywhere below a node whose own value is not needed. */
export function scan(frame: Frame, state: State, node: SyntaxNode): void {
  // A long sum is a deep tree, so this does not recurse.
  const queue = [node];
  for (const each of queue) {
    if (each.type === "Script") frame.substitute(frame, each, state);
    else forEachChild(each, (child) => void queue.push(child));
  }
}

/** Bash evaluates a variable's text as arithmetic in turn, and an index in that may run a command. */
export function arithmetic(frame: Frame, state: State, node: ArithmeticExpression | undefined): void {
  if (!node) return;
  scan(frame, state, node);
  const text = frame.source.slice(node.pos, node.end);
  const filled = text.replace(/\$?[a-z_]\w*/gi, (name) => {
    const value = state.variables.get(name.replace("$", ""));
    return value?.known && NUMBER.test(value.text) ? "0" : name;
  });
  if (/[^\d\s+*/%()<>!&|?:^-]|\+\+|--/.test(filled.replace(/[=!]=|(?<![<>])[<>]=/g, ""))) {
    say(siteOf(frame, state, node), "medium", "Does arithmetic on values that are not known, which can run commands");
  }
}

function valueOfPart(frame: Frame, state: State, part: WordPart): Arg | undefined {
  const site = siteOf(frame, state, part);
  switch (part.type) {
    case "SimpleExpansion":
      return variable(site, part.text.slice(1));
    case "ParameterExpansion": {
      const { operation, prefix, index } = part;
      scan(frame, state, part);
      const value = variable(site, part.parameter);
      const keeps = operation?.type === "Default" && !operation.operator.includes("+") && value?.text;
      // The parser pairs braces in here, and bash stops at the first closing one.
      if (/(?<!\$)\{|\$\$\{/.test(part.text)) say(site, "medium", `Where ${part.text} ends cannot be told`);
      if (!prefix && !index && (!operation || keeps)) return value;
      const onlyText = !operation || ["Remove", "Replace", "CaseModification"].includes(operation.type);
      if (prefix === "!" || index || !onlyText || /\$/.test(part.text.slice(1))) {
        say(site, "medium", `What ${part.text} becomes cannot be told`);
      }
      return undefined;
    }
    case "CommandExpansion":
    case "ProcessSubstitution": {
      const fed = part.text.startsWith(">") ? { ...frame, input: { fed: true } } : frame;
      const output = part.script && frame.substitute(fed, part.script, state).output;
      // `${ ...; }` runs in this shell, and may change it.
      if (!output || part.text.startsWith("${")) say(site, "medium", "Holds a substitution that cannot be followed");
      if (part.type === "ProcessSubstitution") {
        frame.assessment.written.set("/dev/fd/63", {
          text: output?.content?.text,
          downloaded: frame.assessment.seen.has("download"),
        });
        return literal("/dev/fd/63");
      }
      const content = output?.content;
      return output?.files?.[0]
        ? { ...output.files[0], known: output.files.length === 1 && output.files[0].known }
        : content && { ...content, text: content.text.replace(/(?<!\n)\n+$/, "") };
    }
    case "ArithmeticExpansion":
      arithmetic(frame, state, part.expression);
      if (!part.expression) say(site, "medium", `What ${part.text} becomes cannot be told`);
      return undefined;
    default:
      scan(frame, state, part);
      say(site, "medium", `What ${part.text} matches cannot be told`);
      return undefined;
  }
}

/** `carried` collects the values that went in, since one may stand for many files. */
function patternOf(frame: Frame, state: State, parts: readonly WordPart[], quoted: boolean, carried: Arg[]): string {
  const pieces = parts.map((part) => {
    switch (part.type) {
      case "Literal":
        return quoted ? quote(part.value) : bare(part.text);
      case "Glob":
        return part.parts ? `[${patternOf(frame, state, part.parts, false, carried)}]` : bare(part.text);
      case "SingleQuoted":
      case "AnsiCQuoted":
        return quote(part.value) || EMPTY;
      case "DoubleQuoted":
      case "LocaleString":
        return patternOf(frame, state, part.parts, true, carried) || EMPTY;
      case "BraceExpansion":
        return part.parts ? `{${patternOf(frame, state, part.parts, false, carried)}}` : bare(part.text);
      default: {
        const value = valueOfPart(frame, state, part);
        if (value) carried.push(value);
        frame.assessment.spend(value?.text.length ?? 0);
        if (!value?.known) return HOLE + quote(value?.text || part.text);
        return quoted ? quote(value.text) : value.text.replace(/[\\{},~\uffff]/g, "\\$&");
      }
    }
  });
  return pieces.join("");
}

function patternOfWord(frame: Frame, state: State, word: Text, carried: Arg[]): string {
  const parts = word.parts ?? [{ type: "Literal", text: word.text, value: word.text, pos: word.pos, end: word.end }];
  return patternOf(frame, state, parts, false, carried);
}

function finished(arg: Arg, carried: Arg[]): Arg {
  const { text } = arg;
  const many = carried.find((value) => value.below);
  const glob = arg.glob ?? carried.find((value) => value.glob)?.glob;
  return {
    text,
    range: arg.range,
    glob,
    below: arg.below ?? many?.below,
    known: arg.known && (!many || many.text === text),
  };
}

/** We fill in values first, and bash does braces and `~` first. It also may not split a word that has a lone `$`. */
function dependsOnOrder({ text, parts = [] }: Word, pattern: string, hasValues: boolean): boolean {
  if (parts.some(({ type }) => type === "BraceExpansion") && bracesMakeNames(text)) return true;
  if (!hasValues) return false;
  const hasLoneDollar = parts.some((part) => part.type === "Literal" && part.text.includes("$"));
  return hasLoneDollar || /(^|[\s{},])~/.test(text.startsWith("~/") ? pattern.slice(1) : pattern);
}

export function expand(frame: Frame, state: State, word: Word): Arg[] {
  const site = siteOf(frame, state, word);
  if (/^[\w./:=@%+-]+$/.test(word.text) && !word.text.startsWith("="))
    return [{ text: word.text, known: true, range: site.range }];
  const carried: Arg[] = [];
  const pattern = patternOfWord(frame, state, word, carried);
  if (dependsOnOrder(word, pattern, carried.length > 0))
    say(site, "medium", `What ${word.text} becomes cannot be told`);
  // zsh puts a program's path in the place of `=name`.
  return fields(site, /^=[a-z]/.test(word.text) ? HOLE + pattern : pattern).map((arg) => finished(arg, carried));
}

/** Without splitting or globs, as in an assignment. With `quoted`, as in a here-document. */
export function expandWhole(frame: Frame, state: State, word: Text, quoted = false): Arg {
  const site = siteOf(frame, state, word);
  if (quoted && !word.parts) return { text: word.text, known: true, range: site.range };
  const carried: Arg[] = [];
  const pattern = quoted
    ? patternOf(frame, state, word.parts ?? [], true, carried)
    : withHome(site, patternOfWord(frame, state, word, carried));
  return finished({ text: unquote(pattern), known: !pattern.includes(HOLE), range: site.range }, carried);
}
