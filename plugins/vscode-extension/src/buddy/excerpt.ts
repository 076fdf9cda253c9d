import { maskSecrets } from "@compa/risk/mask";

const MAX_CHARACTERS = 4_000;
const MAX_LABEL = 200;

/** Source code spells a secret in ways that a command line does not. The first group is kept. */
const IN_SOURCE: readonly RegExp[] = [
  // Indented, quoted line by line, or not yet closed.
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)[\s\S]*?(?=-----END|$)/g,
  // With a type, aligned, on the next line, or in backticks.
  /((?:secret|token|passw(?:or)?d|passphrase|credential|(?:api|access|private|signing)[_-]?key)\w{0,30}["'\]]{0,2}(?:[: ][\w &'<>|?[\]]{1,40}?)?\s{0,40}(?::=|=>|[=:])\s{0,80}[a-z@]?(["'`]))(?:\\.|(?!\2)[^\\\n]){1,4096}/gi,
  // Bare, as in an INI file.
  /^([\w.-]{0,60}(?:secret|token|passw(?:or)?d|api[_-]?key) {1,40}= {1,4})[^\s"'`()[\]{};]+(?=\r?$)/gim,
];

function masked(text: string): string {
  return maskSecrets(IN_SOURCE.reduce((rest, secret) => rest.replace(secret, "$1[hidden]"), text));
}

export interface Code {
  /** The file's name, without its folders. */
  name: string;
  language: string;
  text: string;
  /** Where the last edit ended. */
  offset: number;
  /** What the editor finds wrong near the edit, in this very text. */
  errors: readonly string[];
}

/** A cut through an emoji leaves half of it, which strict servers refuse. */
function cut(text: string, start: number, length: number): string {
  return text.slice(start, start + length).replace(/\p{Surrogate}/gu, "");
}

function label(text: string): string {
  return cut(masked(text).replace(/\s+/g, " "), 0, MAX_LABEL);
}

/** All that the model is told of a file. Masking comes first: half a secret no longer looks like one. */
export function excerptOf(code: Code): string {
  const heading = [
    `File: ${label(code.name)} (${label(code.language)})`,
    ...code.errors.slice(0, 3).map((error) => `Editor error: ${label(error)}`),
    "Code around the edit:\n",
  ].join("\n");
  const room = MAX_CHARACTERS - heading.length;
  const text = masked(code.text);
  const edit = masked(code.text.slice(0, code.offset)).length;
  const start = Math.max(0, Math.min(edit - Math.floor(room / 2), text.length - room));
  return heading + cut(text, start, room);
}
