import { encode } from "uqr";

/** By whether the upper and the lower module of a cell are drawn. */
const CELLS = [" ", "▄", "▀", "█"];
/** From the fixed part of the palette: themes redefine the first sixteen colours. */
const WHITE_ON_BLACK = "\x1b[38;5;231;48;5;16m";
const RESET = "\x1b[0m";
/** In modules. The standard asks for four; cameras manage with one. */
const MARGINS = [4, 2];

/**
 * A QR code at two modules to a cell, with the widest margin that fits `rows`. The light modules are the ones drawn,
 * so without colour it still suits a dark terminal.
 */
export function qrLines(text: string, rows: number, colour: boolean): string[] {
  const { size } = encode(text, { border: 0 });
  const border = MARGINS.find((margin) => size + 2 * margin <= 2 * rows) ?? 1;
  const { data } = encode(text, { border });
  return data.flatMap((upper, y) => {
    if (y % 2) return [];
    const line = upper.map((dark, x) => CELLS[(dark ? 0 : 2) + (data[y + 1]?.[x] ? 0 : 1)]).join("");
    return colour ? WHITE_ON_BLACK + line + RESET : line;
  });
}
