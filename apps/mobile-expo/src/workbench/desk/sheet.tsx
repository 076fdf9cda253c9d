import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useHost } from "../../state/context.ts";
import { leaveAnswers } from "./focus.ts";

interface SheetProps {
  label: string;
  onClose(): void;
  children: ReactNode;
}

/** The browser's own modal dialog, which holds the focus and gives it back. Escape or a click outside closes it. */
export function Sheet({ label, onClose, children }: SheetProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const { fonts } = useHost();
  useLayoutEffect(() => {
    const element = dialog.current;
    leaveAnswers();
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the key is Escape, which the browser handles.
    <dialog
      ref={dialog}
      className="sheet"
      aria-label={label}
      style={{ fontFamily: fonts.body }}
      onCancel={onClose}
      onClick={({ target }) => target === dialog.current && onClose()}
    >
      {children}
    </dialog>
  );
}
