// Moves the keyboard about the workbench. It is only ever put on a box to type in or on a container, never on a button.

const ORDER = ["navigator", "tool", "centre", "terminal", "agent"];
/** What is wanted may be in a chunk that has yet to arrive. */
const WAIT_MS = 5000;

let giveUp = (): void => {};

function put(element: HTMLElement): void {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Focuses the first match of a selector once it is drawn, unless the person has clicked or asked for more by then. */
export function focusOn(selector: string): void {
  giveUp();
  const until = Date.now() + WAIT_MS;
  const look = (): void => {
    const element = document.querySelector<HTMLElement>(selector);
    if (element) put(element);
    else if (Date.now() < until) frame = requestAnimationFrame(look);
  };
  let frame = requestAnimationFrame(look);
  giveUp = () => cancelAnimationFrame(frame);
}

addEventListener("pointerdown", () => giveUp());

export function focusNextPane(step: 1 | -1): void {
  const panes = ORDER.flatMap((name) => document.getElementById(`pane-${name}`) ?? []);
  const at = panes.findLastIndex((pane) => pane.contains(document.activeElement));
  const next = panes.at((Math.max(at, step > 0 ? -1 : 0) + step) % panes.length);
  if (next) put(next);
}

/** A dialog gives the focus back when it closes, and an Enter that is still held would then press an answer. */
export function leaveAnswers(): void {
  const card = document.activeElement?.closest<HTMLElement>('[role="article"]');
  if (card && !isTyping(document.activeElement)) put(card);
}

export function isTyping(target: EventTarget | null): boolean {
  return target instanceof HTMLElement && target.matches("input, textarea");
}
