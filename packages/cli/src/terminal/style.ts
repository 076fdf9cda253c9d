const CODES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };

export type Style = keyof typeof CODES;

/** For a terminal. `text` must already be safe to print. */
export function styled(style: Style | undefined, text: string): string {
  if (!style) return text;
  const [on = 0, off] = CODES[style];
  return process.env.NO_COLOR && on >= 30 ? text : `\x1b[${on}m${text}\x1b[${off}m`;
}
