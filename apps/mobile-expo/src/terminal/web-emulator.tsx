import { type ReactNode, useEffect, useRef } from "react";
import { mountEmulator } from "./emulator.ts";
import type { EmulatorProps } from "./messages.ts";

export function WebEmulator({ onReport }: EmulatorProps): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => (box.current ? mountEmulator(box.current, onReport) : undefined), [onReport]);
  return <div ref={box} />;
}
