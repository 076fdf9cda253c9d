// How each language declares a name. A pattern is tried on one line, and its first group that matched is the name.

const NAME = String.raw`([\p{L}_$][\p{L}\p{N}_$]*)`;
const NOT_A_CALL = String.raw`(?!(?:if|for|foreach|while|switch|catch|return|else|new|throw|await|function|using|case|do)\b)`;
const MODIFIERS = String.raw`(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open|override|async|suspend|inline|data|partial|readonly|unsafe|extern|pub(?:\(\w+\))?|local|typedef) )*`;

function declared(keywords: string, indent = String.raw`\s*`): string {
  return `^${indent}${MODIFIERS}(?:${keywords}) ${NAME}`;
}

const TYPES = declared("class|interface|enum(?: class)?|struct|record|trait|protocol|object|union|namespace");
/** A type, a name and a bracket, on a line that is no statement. */
const TYPED_FUNCTION = String.raw`^\s{0,8}${NOT_A_CALL}(?:[\w:<>,.?*&\[\]]+ ){1,8}[*&]*(?:\w+::)*${NAME}\([^;]*$`;

const DECLARATIONS: Readonly<Record<string, string[]>> = {
  "js jsx mjs cjs ts tsx mts cts vue svelte": [
    declared(String.raw`function\*?|class|interface|(?:const )?enum|namespace`),
    declared("const|let|var|type", ""),
    String.raw`^(?:\t| {2}| {4})${MODIFIERS}(?:[gs]et )?${NOT_A_CALL}#?${NAME}(?:<[^()]*>)?\([^"'\x60]*\)(?:: [^=]+)? \{$`,
    String.raw`^(?:module\.)?exports\.${NAME} =`,
  ],
  "py pyi": [declared("def|class"), "^([A-Z][A-Z0-9_]+)(?::[^=]+)? ="],
  go: [String.raw`^func (?:\([^)]*\) )?${NAME}`, declared("type|const|var", "")],
  rs: [declared("(?:const )?fn|struct|enum|trait|type|union|macro_rules!"), declared("const|static", "")],
  "java cs dart": [TYPES, TYPED_FUNCTION],
  "c h cc cpp cxx hpp hh m mm": [`${TYPES}[^;]*$`, TYPED_FUNCTION, `^#define ${NAME}`],
  "kt kts scala swift": [TYPES, declared("fun|func|def|typealias|extension")],
  rb: [String.raw`^\s*(?:def (?:self\.)?|class |module )${NAME}`],
  php: [TYPES, declared("function")],
  "ex exs": [String.raw`^\s*def(?:p|macro|module)? (?:\w+\.)*${NAME}`],
  lua: [String.raw`^\s*(?:local )?function (?:\w+[.:])*${NAME}`],
  "sh bash zsh": [declared("function"), String.raw`^${NAME} ?\(\)`],
  proto: [declared("message|service|enum|rpc")],
  sql: [
    `^(?:CREATE|create) (?:[A-Za-z]+ ){0,3}?(?:TABLE|VIEW|FUNCTION|table|view|function) (?:IF NOT EXISTS |if not exists )?${NAME}`,
  ],
  "md mdx": ["^#{1,2} (.{1,80})"],
};

const BY_ENDING = new Map(
  Object.entries(DECLARATIONS).flatMap(([endings, patterns]) =>
    endings.split(" ").map((ending) => [ending, patterns.join("|")] as const),
  ),
);
const COMPILED = new Map<string, RegExp>();

export function declarationIn(path: string): RegExp | undefined {
  const source = BY_ENDING.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());
  if (source && !COMPILED.has(source)) COMPILED.set(source, new RegExp(source, "u"));
  return source ? COMPILED.get(source) : undefined;
}

/** The module that a line brings in, in any of those languages. */
export const IMPORT =
  /(?:\bfrom |\brequire(?:_relative)?[( ]|\bimport[( ]|^#include )["']([^"']+)["']|^\s*(?:from|import|use|using|mod) ([\w.:\\]+)/;
