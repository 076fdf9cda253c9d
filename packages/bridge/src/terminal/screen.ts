import { restrain, SCROLLBACK_LINES } from "@compa/local/contracts/emulation";
import { SerializeAddon } from "@xterm/addon-serialize";
import { Terminal } from "@xterm/headless";

export interface Size {
  columns: number;
  rows: number;
}

/** Past this a drawing leaves out the scrollback. */
const MAX_DRAWING_LENGTH = 256 * 1024;
const MAX_UNFINISHED_LENGTH = 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches escape sequences.
const UNFINISHED_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*|[\]PX^_][^\x07\x1b]*\x1b?|[ -/]*)$/;
const CSI = "\x1b[";
const ALTERNATE_SCREEN = `${CSI}?1049h`;

/** State that full-screen programs rely on, which xterm.js neither serializes nor exposes. */
interface Core {
  buffer: { scrollTop: number; scrollBottom: number };
  coreService: { isCursorHidden: boolean };
  coreMouseService: { activeEncoding: string };
}

/** What a terminal shows now, whether or not anyone watches. */
export class Screen {
  readonly #emulator: Terminal;
  readonly #serializer = new SerializeAddon();
  /** The start of a sequence whose end is in output still to come. */
  #unfinished = "";

  /** `reply` gets the answers to a program's queries, such as where the cursor is. */
  constructor({ columns, rows }: Size, reply: (text: string) => void) {
    const options = { scrollback: SCROLLBACK_LINES, allowProposedApi: true, logLevel: "off" } as const;
    this.#emulator = new Terminal({ ...options, cols: columns, rows });
    this.#emulator.loadAddon(this.#serializer);
    this.#emulator.onData(reply);
    restrain(this.#emulator.parser);
  }

  get size(): Size {
    return { columns: this.#emulator.cols, rows: this.#emulator.rows };
  }

  resize({ columns, rows }: Size): void {
    this.#emulator.resize(columns, rows);
  }

  /** `shown` is called at the moment when `draw` begins to include the text. */
  write(text: string, shown: () => void): void {
    this.#emulator.write(text, () => {
      this.#unfinished = UNFINISHED_SEQUENCE.exec((this.#unfinished + text).slice(-MAX_UNFINISHED_LENGTH))?.[0] ?? "";
      shown();
    });
  }

  /** Output that takes a fresh emulator to this one's state. */
  draw(): string {
    const whole = this.#serializer.serialize();
    const cells = whole.length > MAX_DRAWING_LENGTH ? this.#serializer.serialize({ scrollback: 0 }) : whole;
    // The serializer would carry the pen's colours over to the first cells of the alternate screen.
    return cells.replace(ALTERNATE_SCREEN, `${CSI}m${ALTERNATE_SCREEN}`) + this.#hiddenState() + this.#unfinished;
  }

  #hiddenState(): string {
    const { buffer, coreService, coreMouseService }: Core = Reflect.get(this.#emulator, "_core");
    const { cols, rows, modes } = this.#emulator;
    const { cursorX, cursorY } = this.#emulator.buffer.active;
    const hasRegion = buffer.scrollTop > 0 || buffer.scrollBottom < rows - 1;
    const row = cursorY - (modes.originMode ? buffer.scrollTop : 0);
    const sequences = [
      hasRegion && `${buffer.scrollTop + 1};${buffer.scrollBottom + 1}r`,
      // A cursor past the last column, about to wrap, cannot be put there again.
      (hasRegion || cursorX < cols) && `${row + 1};${cursorX + 1}H`,
      coreService.isCursorHidden && "?25l",
      coreMouseService.activeEncoding === "SGR" && "?1006h",
    ];
    return sequences.map((sequence) => (sequence ? CSI + sequence : "")).join("");
  }
}
