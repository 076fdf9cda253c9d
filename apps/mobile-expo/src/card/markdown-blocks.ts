import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";

type Content =
  | { kind: "heading"; level: number; inline: Token[] }
  | { kind: "text"; inline: Token[] }
  | { kind: "code"; text: string; caption: string }
  | { kind: "table"; table: Tokens.Table }
  | { kind: "rule" };

interface Place {
  /** How many lists it is inside. */
  depth: number;
  quoted: boolean;
  /** The bullet or number, on the first block of a list item. */
  marker?: string;
}

export type Block = Content & Place;

// The lexer takes quadratic time on some input, so anything unlike a written plan is shown as its source.
const MAX_LENGTH = 200_000;
const MAX_LINES = 3000;
const MAX_MARKS_IN_PARAGRAPH = 1000;
const MAX_COLUMNS = 6;
const MAX_NESTING = /^[ \t>*+\-\d.)]{0,200}?(?:(?:>|[*+-][ \t]|\d[.)][ \t])[ \t]*){12}/m;

/** We add no extension, so every token is one of marked's own. */
export function isKnown(token: Token): token is MarkedToken {
  return typeof token.type === "string";
}

function asTyped(token: Token, place: Place): Block {
  return { ...place, kind: "code", text: token.raw.trimEnd(), caption: "" };
}

/** Not if it is too wide for a phone, or has cells beyond its header's, which the lexer drops. */
function fitsAsTable({ header, raw }: Tokens.Table): boolean {
  const cells = (row: string): number =>
    row
      .replaceAll("\\|", "")
      .trim()
      .replace(/^\||\|$/g, "")
      .split("|").length;
  return header.length <= MAX_COLUMNS && raw.split("\n").every((row) => cells(row) <= header.length);
}

function* flatten(tokens: readonly Token[], place: Place): Generator<Block> {
  for (const token of tokens.filter(isKnown)) {
    switch (token.type) {
      case "space":
      case "checkbox":
        break;
      case "heading":
        yield { ...place, kind: "heading", level: token.depth, inline: token.tokens };
        break;
      case "paragraph":
      case "text":
        yield { ...place, kind: "text", inline: token.tokens ?? [token] };
        break;
      case "code":
        yield { ...place, kind: "code", text: token.text, caption: token.lang ?? "" };
        break;
      case "table":
        yield fitsAsTable(token) ? { ...place, kind: "table", table: token } : asTyped(token, place);
        break;
      case "hr":
        yield { ...place, kind: "rule" };
        break;
      case "blockquote":
        yield* flatten(token.tokens, { ...place, quoted: true });
        break;
      case "list":
        yield* flattenList(token, place);
        break;
      default:
        // HTML and link definitions, which a renderer would hide, are shown as typed.
        yield asTyped(token, place);
    }
  }
}

function* flattenList(list: Tokens.List, place: Place): Generator<Block> {
  for (const [index, item] of list.items.entries()) {
    const bullet = list.ordered ? `${Number(list.start) + index}.` : "•";
    const marker = item.task ? (item.checked ? "☑" : "☐") : bullet;
    const [first, ...rest] = flatten(item.tokens, { quoted: place.quoted, depth: place.depth + 1 });
    if (first) yield* [{ marker, ...first }, ...rest];
  }
}

/** A flat list of blocks, so that a long plan is drawn as it scrolls. Undefined if it must be shown as source. */
export function markdownBlocks(markdown: string): Block[] | undefined {
  if (markdown.length > MAX_LENGTH || markdown.split("\n").length > MAX_LINES) return undefined;
  if (MAX_NESTING.test(markdown)) return undefined;
  const marks = (paragraph: string): number => paragraph.match(/[*_~[<`|\\]/g)?.length ?? 0;
  if (markdown.split(/\n\r?\n/).some((paragraph) => marks(paragraph) > MAX_MARKS_IN_PARAGRAPH)) return undefined;
  try {
    return [...flatten(Lexer.lex(markdown), { depth: 0, quoted: false })];
  } catch {
    return undefined;
  }
}

function plainText(tokens: readonly Token[]): string {
  const words = (token: MarkedToken): string => {
    if ("tokens" in token && token.tokens) return plainText(token.tokens);
    return "text" in token ? token.text : " ";
  };
  return tokens.filter(isKnown).map(words).join("");
}

/** The first two blocks of prose, without their marks, and without a heading that nothing would follow. */
export function openingWords(markdown: string): string {
  const prose = markdownBlocks(markdown)?.filter((block) => "inline" in block);
  const opening = prose?.slice(0, prose[1]?.kind === "heading" ? 1 : 2);
  return opening?.map(({ inline }) => plainText(inline)).join("\n") ?? markdown;
}
