import type { TamaguiElement } from "@tamagui/core";
import { type RefObject, useEffect, useRef } from "react";

/** Gives the keyboard to an element at each new `moment` that is not false or missing. */
export function useFocus(moment: unknown): RefObject<TamaguiElement | null> {
  const element = useRef<TamaguiElement>(null);
  useEffect(() => {
    if (moment) element.current?.focus();
  }, [moment]);
  return element;
}
