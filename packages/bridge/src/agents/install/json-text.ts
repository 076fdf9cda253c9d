// Edits to JSON text that touch no byte outside the item added or removed, and that undo each other exactly.
// jsonc-parser's own `modify` re-indents neighbouring lines and drops comments next to what it removes.
import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

/** Something in the text that we will not edit around. */
export class JsonTextError extends Error {
  readonly line: number;

  constructor(text: string, offset: number, problem: string) {
    super(problem);
    this.line = text.slice(0, offset).split(/\r\n|\r|\n/).length;
  }
}

interface Token {
  start: number;
  end: number;
  text: string;
}

const PROBLEMS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "this is not JSON; names and text need straight double quotes",
  PropertyNameExpected: "a name in double quotes is expected; is there a comma too many?",
  ValueExpected: "a value is expected; is there a comma too many?",
  CommaExpected: "a comma is missing",
  ColonExpected: "a colon is missing",
  CloseBraceExpected: 'a closing "}" is missing',
  CloseBracketExpected: 'a closing "]" is missing',
  EndOfFileExpected: "there is more text after the settings end",
  InvalidEscapeCharacter: "a backslash in text must be written twice",
};

/** The root value, or nothing if the text holds only space and comments. */
export function parseJsonText(text: string, allowTrailingComma = false): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowEmptyContent: true, allowTrailingComma });
  const [first] = errors;
  if (!first) return root;
  const code = printParseErrorCode(first.error);
  throw new JsonTextError(text, first.offset, PROBLEMS[code] ?? code.replace(/\B[A-Z]/g, " $&").toLowerCase());
}

/** Of several with one name the last counts, as in JSON.parse. */
export function member(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== "object") return undefined;
  return object.children?.findLast((property) => property.children?.[0]?.value === name)?.children?.[1];
}

/** With ordinary objects: the parser's own have no prototype, and so equal nothing of ours. */
export function plainValue(node: Node): unknown {
  return structuredClone(getNodeValue(node));
}

/** The tokens in a range, with comments and without white space. */
function tokens(text: string, start: number, end: number): Token[] {
  const scanner = createScanner(text);
  const found: Token[] = [];
  for (scanner.setPosition(start); scanner.getPosition() < end; ) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (token.trim()) found.push({ start: scanner.getTokenOffset(), end: scanner.getPosition(), text: token });
  }
  return found;
}

/** A value with its name, if it has one. */
function itemOf(value: Node): Node {
  return value.parent?.type === "property" ? value.parent : value;
}

/** Whether the text, or one value in it from its name on, holds a comment. */
export function hasComment(text: string, value?: Node): boolean {
  const node = value && itemOf(value);
  return tokens(text, node?.offset ?? 0, node ? endOf(node) : text.length).some((token) => token.text.startsWith("/"));
}

export function containerOf(value: Node): Node | undefined {
  return itemOf(value).parent;
}

export function lineEnding(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function indentAt(text: string, offset: number): string {
  const lineStart = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? "";
}

/** What follows an object's or array's last item and comment: only white space, and then its closing bracket. */
function closingRange(text: string, container: Node): [start: number, end: number] {
  const last = container.children?.at(-1);
  const from = last ? endOf(last) : container.offset + 1;
  const close = endOf(container) - 1;
  return [tokens(text, from, close).at(-1)?.end ?? from, close];
}

export function closingSpace(text: string, container: Node): string {
  return text.slice(...closingRange(text, container));
}

/** Adds a last item, laid out like its neighbours. Only an empty container's closing space may change besides. */
export function appendItem(text: string, container: Node, name: string | undefined, value: unknown): string {
  const last = container.children?.at(-1);
  const [at, close] = closingRange(text, container);
  const label = name === undefined ? "" : `${JSON.stringify(name)}: `;
  const comma = last && tokens(text, endOf(last), close).some((token) => token.text === ",") ? "," : "";
  const head = last && !comma ? `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}` : text.slice(0, at);
  const endsOwnLine = /[\r\n]/.test(text.slice(at, close));
  const onOneLine = last ? !endsOwnLine : container.parent !== undefined && !/[\r\n]/.test(text.trim());
  if (onOneLine) return `${head}${last ? " " : ""}${label}${JSON.stringify(value)}${comma}${text.slice(at)}`;

  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, container.offset);
  const newLine = lineEnding(text) + (last ? indentAt(text, last.offset) : outer + step);
  const item = newLine + label + JSON.stringify(value, null, step).replaceAll("\n", newLine) + comma;
  return head + item + (endsOwnLine ? text.slice(at) : lineEnding(text) + outer + text.slice(close));
}

export function replaceValue(text: string, value: Node, source: string): string {
  return text.slice(0, value.offset) + source + text.slice(endOf(value));
}

/**
 * Removes a value with its name, its comma and the space before it. Comments around it stay.
 * `emptySpace` becomes the closing space of a container that this leaves empty.
 */
export function removeItem(text: string, value: Node, emptySpace?: string): string {
  const item = itemOf(value);
  const container = item.parent;
  if (!container?.children) throw new Error("The root of a JSON text cannot be removed.");
  const index = container.children.indexOf(item);
  const previous = container.children[index - 1];
  const next = container.children[index + 1];
  const gapStart = previous ? endOf(previous) : container.offset + 1;
  const before = tokens(text, gapStart, item.offset);
  const after = tokens(text, endOf(item), next ? next.offset : endOf(container) - 1);
  const comma = [...after, ...before].find((token) => token.text === ",");
  const slice = (start: number, end: number): string =>
    comma && comma.start >= start && comma.end <= end
      ? text.slice(start, comma.start) + text.slice(comma.end, end)
      : text.slice(start, end);

  const emptied = emptySpace !== undefined && !previous && after.every((token) => token === comma);
  const tail = emptied ? emptySpace + text.slice(endOf(container) - 1) : slice(endOf(item), text.length);
  // A line comment before the item needs its line break, or it would swallow what follows.
  const lastKept = before.findLast((token) => token !== comma);
  const keepsSpace = lastKept?.text.startsWith("//") && !/^[\r\n]/.test(tail);
  return slice(0, keepsSpace ? item.offset : (before.at(-1)?.end ?? gapStart)) + tail;
}
