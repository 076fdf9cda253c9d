import { emitKeypressEvents, type Key } from "node:readline";
import { FATAL_SIGNALS, sendable } from "../signals.ts";

const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";

export interface Size {
  columns: number;
  rows: number;
}

export interface Screen {
  /** Many calls in one turn of the event loop draw once. */
  redraw(): void;
  close(): void;
}

/** Takes over the terminal's alternate screen, which also keeps pairing codes out of the scrollback. */
export function openScreen(render: (size: Size) => string[], onKey: (name: string) => void): Screen {
  const { stdin, stdout } = process;
  let scheduled: NodeJS.Immediate | undefined;

  const draw = (): void => {
    scheduled = undefined;
    const size = { columns: stdout.columns || 80, rows: stdout.rows || 24 };
    const lines = render(size);
    stdout.write(Array.from({ length: size.rows }, (_, row) => `\x1b[${row + 1}H\x1b[K${lines[row] ?? ""}`).join(""));
  };
  const redraw = (): void => {
    scheduled ??= setImmediate(draw);
  };
  const onKeypress = (_: string, key: Key): void => {
    // On Windows a signal that we send ourselves runs no handler, and would leave the screen as it is.
    if (key.ctrl && key.name === "c") onSignal("SIGINT");
    else onKey(`${key.ctrl ? "ctrl-" : ""}${key.name}`);
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    close();
    process.kill(process.pid, sendable(signal));
  };
  const close = (): void => {
    clearImmediate(scheduled);
    for (const signal of FATAL_SIGNALS) process.off(signal, onSignal);
    process.off("exit", close);
    stdout.off("resize", redraw).write(LEAVE);
    stdin.off("keypress", onKeypress).setRawMode(false).pause();
  };

  for (const signal of FATAL_SIGNALS) process.on(signal, onSignal);
  process.on("exit", close);
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on("keypress", onKeypress).resume();
  stdout.on("resize", redraw).write(ENTER);
  redraw();
  return { redraw, close };
}
