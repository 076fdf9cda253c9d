// What the bridge's terminal emulator and the app's must agree on, to show the same screen.

export const SCROLLBACK_LINES = 1000;
/** Input that may wait for a program to read it. */
export const MAX_WAITING_INPUT = 1024 * 1024;

/** xterm.js runs these as often as their number says, and that may be two thousand million. */
const COUNTED = ["b", "I", "L", "M", "S", "T", "Z"];
const MAX_COUNT = 1000;
/** Titles, the palette, links, default colours and the clipboard. */
const IGNORED_COMMANDS = [0, 1, 2, 4, 8, 10, 11, 12, 52];

interface Parser {
  registerCsiHandler(id: { final: string }, handled: (params: (number | number[])[]) => boolean): unknown;
  registerOscHandler(id: number, handled: () => boolean): unknown;
}

/** Keeps a program's output from reaching beyond the screen, and from hanging the emulator. */
export function restrain(parser: Parser): void {
  for (const final of COUNTED) parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_COUNT);
  for (const command of IGNORED_COMMANDS) parser.registerOscHandler(command, () => true);
}
