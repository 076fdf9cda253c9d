// Runs in a page: the app's own, or a WebView's.
import "@xterm/xterm/css/xterm.css";
import "./emulator.css";
import { restrain, SCROLLBACK_LINES } from "@compa/client/terminal";
import { FitAddon } from "@xterm/addon-fit";
import { type IFunctionIdentifier, Terminal } from "@xterm/xterm";
import type { Command, Emulator, Look, Report } from "./messages.ts";
import { PALETTES } from "./palettes.ts";

const RESIZE_SETTLES_MS = 80;
const ESC = "\x1b";
const RESET = `${ESC}c`;
/** The bridge answers these, once, however many windows watch. */
const QUERIES: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];

/** Says which keys are the terminal's. Tab is the page's right after Esc, and Ctrl-C while text is selected. */
function keysOf(terminal: Terminal): (event: KeyboardEvent) => boolean {
  let escaped = false;
  return ({ type, key, ctrlKey }) => {
    if (type !== "keydown" || key === "Shift") return true;
    const leaves = escaped && key === "Tab";
    escaped = key === "Escape";
    const copies = ctrlKey && key === "c" && terminal.hasSelection();
    if (copies) setTimeout(() => terminal.clearSelection());
    return !leaves && !copies;
  };
}

/** xterm.js follows a wheel but no finger. A full-screen program gets wheel turns, which become arrows or its mouse's. */
function scrollByTouch(terminal: Terminal, screen: HTMLElement): void {
  let from = 0;
  screen.addEventListener("pointerdown", ({ clientY }) => (from = clientY));
  screen.addEventListener("pointermove", ({ pointerType, pointerId, clientX, clientY }) => {
    if (pointerType !== "touch") return;
    // The row under the finger is about to be replaced.
    screen.setPointerCapture(pointerId);
    const lineHeight = screen.clientHeight / terminal.rows;
    const lines = Math.trunc((from - clientY) / lineHeight);
    from -= lines * lineHeight;
    if (terminal.buffer.active.type === "normal") return terminal.scrollLines(lines);
    const turn = { deltaY: Math.sign(lines), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true };
    for (let left = Math.abs(lines); left > 0; left--) screen.dispatchEvent(new WheelEvent("wheel", turn));
  });
}

function dress(terminal: Terminal, { scheme, background, foreground, cursor, font, screenReader }: Look): void {
  const theme = { ...PALETTES[scheme], background, foreground, cursor, cursorAccent: background };
  terminal.options = { theme, fontFamily: font, screenReaderMode: screenReader };
}

/** Fills `box` with xterm.js. Returns the way to remove it. */
export function mountEmulator(box: HTMLElement, onReport: (report: Report, emulator: Emulator) => void): () => void {
  const report = (event: Report): void => onReport(event, { take });
  const terminal = new Terminal({
    scrollback: SCROLLBACK_LINES,
    fontSize: 13,
    lineHeight: 1.15,
    minimumContrastRatio: 4.5,
    logLevel: "off",
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  restrain(terminal.parser);
  for (const query of QUERIES) terminal.parser.registerCsiHandler(query, () => true);
  terminal.parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
  terminal.attachCustomKeyEventHandler(keysOf(terminal));
  terminal.onData((text) => report({ kind: "input", text }));
  Terminal.strings.promptLabel = "Terminal input";
  box.className = "emulator";
  terminal.open(box);
  terminal.textarea?.setAttribute("aria-description", "To leave the terminal, press Escape and then Tab.");
  // Android's keyboards otherwise hold each word back until it is whole.
  terminal.textarea?.setAttribute("autocomplete", "off");
  const screen = box.querySelector<HTMLElement>(".xterm-screen");
  if (screen) scrollByTouch(terminal, screen);

  function measure(): void {
    const fits = box.clientHeight > 0 ? fit.proposeDimensions() : undefined;
    if (fits?.cols && fits.rows) report({ kind: "size", size: { columns: fits.cols, rows: fits.rows } });
  }

  function take(command: Command): void {
    if (command.kind === "output") {
      const { text, size } = command;
      // The size is the bridge's, and changes at the same point of the output as it did there.
      if (size) terminal.write("", () => terminal.resize(size.columns, size.rows));
      terminal.write(size ? RESET + text : text, () => report({ kind: "drawn", length: text.length }));
    } else if (command.kind === "look") {
      dress(terminal, command.look);
      measure();
    } else if (command.kind === "paste") {
      // With an Esc in it, a text could end its own bracketed paste and run.
      terminal.paste(command.text.replaceAll(ESC, ""));
    } else {
      terminal.input(
        terminal.modes.applicationCursorKeysMode ? command.text.replace(`${ESC}[`, `${ESC}O`) : command.text,
      );
    }
  }

  const paste = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.stopPropagation();
    take({ kind: "paste", text: event.clipboardData?.getData("text/plain") ?? "" });
  };
  terminal.element?.addEventListener("paste", paste, { capture: true });

  let settling: ReturnType<typeof setTimeout> | undefined;
  const observer = new ResizeObserver(() => {
    clearTimeout(settling);
    settling = setTimeout(measure, RESIZE_SETTLES_MS);
  });
  observer.observe(box);
  terminal.focus();
  report({ kind: "ready", touch: matchMedia("(pointer: coarse)").matches });
  return () => {
    clearTimeout(settling);
    observer.disconnect();
    terminal.dispose();
  };
}
