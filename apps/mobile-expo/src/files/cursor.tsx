import { styled, View } from "@tamagui/core";
import { useId, useState } from "react";
import type { ListProps } from "../host.ts";

const PAGE_ROWS = 12;

/** A row of a list that is one stop for the keyboard. */
export const CursorRow = styled(View, {
  flexDirection: "row",
  alignItems: "center",
  gap: "$sm",
  minHeight: "$touch",
  paddingHorizontal: "$lg",
  cursor: "pointer",
  userSelect: "none",
  hoverStyle: { backgroundColor: "$control" },
  pressStyle: { backgroundColor: "$control" },
  $wide: { minHeight: "$gutter", paddingHorizontal: "$md" },
});

interface Cursor {
  index: number;
  activeId: string;
  reveal: ListProps<unknown>["reveal"];
  /** For the row at that index. */
  rowProps(index: number): { id?: string; "data-cursor"?: boolean };
  moveTo(index: number): void;
  /** Takes the keys that move through any list. */
  onKey(key: string): boolean;
}

/** Where the keys are among some rows. It stays with its row as others come and go. */
export function useCursor(keys: readonly string[]): Cursor {
  const id = useId();
  const [at, setAt] = useState<{ key?: string; reveal?: { index: number } }>({});
  const index = Math.max(0, at.key === undefined ? 0 : keys.indexOf(at.key));
  const activeId = `${id}-${index}`;
  const moveTo = (wanted: number): void => {
    const index = Math.max(0, Math.min(wanted, keys.length - 1));
    setAt({ key: keys[index], reveal: { index } });
  };
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: PAGE_ROWS,
    PageUp: -PAGE_ROWS,
    End: keys.length,
    Home: -keys.length,
  };
  return {
    index,
    activeId,
    reveal: at.reveal && at.reveal.index < keys.length ? at.reveal : undefined,
    rowProps: (row) => (row === index ? { id: activeId, "data-cursor": true } : {}),
    moveTo,
    onKey(key) {
      const step = steps[key];
      if (step) moveTo(index + step);
      return !!step;
    },
  };
}
