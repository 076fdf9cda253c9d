import type { Host } from "../host.ts";
import { hasNoRoomAt } from "./link-limit.ts";

/** A plain-HTTP page has no clipboard API, but may still copy what is selected. */
function copySelected(text: string): boolean {
  const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  const focused = document.activeElement;
  box.style.position = "fixed";
  document.body.append(box);
  box.select();
  box.setSelectionRange(0, text.length);
  const copied = document.execCommand("copy");
  box.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}

export const page: NonNullable<Host["page"]> = {
  origin: location.origin,
  hasNoRoomAt,
  open: (url) => location.assign(url),
  copy: async (text) =>
    isSecureContext
      ? navigator.clipboard.writeText(text).then(
          () => true,
          () => copySelected(text),
        )
      : copySelected(text),
  noteFocus() {
    const focused = document.activeElement;
    return () => void (focused instanceof HTMLElement && focused.focus({ preventScroll: true }));
  },
  paste: isSecureContext ? () => navigator.clipboard.readText().catch(() => "") : undefined,
};

/** Only Apple's browsers have `standalone`, and a Mac has no touch screen. */
export function homeScreen(): Host["homeScreen"] {
  if ("standalone" in navigator && navigator.standalone === true) return "installed";
  const iPad = /Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;
  return iPad || /iPhone|iPad/.test(navigator.userAgent) ? "needed" : undefined;
}
