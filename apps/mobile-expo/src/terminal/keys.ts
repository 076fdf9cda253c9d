export interface Key {
  /** Its accessible name. */
  name: string;
  face: string;
  text: string;
}

export const ESCAPE: Key = { name: "Esc", face: "Esc", text: "\x1b" };
export const TAB: Key = { name: "Tab", face: "Tab", text: "\t" };
export const INTERRUPT: Key = { name: "Control C", face: "^C", text: "\x03" };

export const ARROWS: Key[] = [
  { name: "Left", face: "←", text: "\x1b[D" },
  { name: "Down", face: "↓", text: "\x1b[B" },
  { name: "Up", face: "↑", text: "\x1b[A" },
  { name: "Right", face: "→", text: "\x1b[C" },
];

const SYMBOL_NAMES = {
  "-": "Dash",
  "/": "Slash",
  "|": "Pipe",
  "~": "Tilde",
  _: "Underscore",
  "*": "Star",
  $: "Dollar",
};
export const SYMBOLS: Key[] = Object.entries(SYMBOL_NAMES).map(([text, name]) => ({ name, face: text, text }));

const CONTROLLED: Record<string, string> = { " ": "\0", "/": "\x1f", "-": "\x1f", "?": "\x7f" };

/** What a key sends with Ctrl held. Undefined for what is no single key, such as a paste or a mouse report. */
export function withControl(text: string): string | undefined {
  const arrow = ARROWS.find((key) => key.text === text.replace("O", "["));
  if (arrow) return arrow.text.replace("[", "[1;5");
  if (text.length !== 1) return undefined;
  return /[@-_a-z]/.test(text) ? String.fromCharCode(text.charCodeAt(0) & 0x1f) : (CONTROLLED[text] ?? text);
}
