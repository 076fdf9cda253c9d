import { type TamaguiElement, View } from "@tamagui/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useHost } from "../state/context.ts";
import { Fill } from "../ui/layout.tsx";

function Cover({ children }: { children: ReactNode }): ReactNode {
  const { page } = useHost();
  const box = useRef<TamaguiElement>(null);
  const [restoreFocus] = useState(() => page?.noteFocus());
  useEffect(() => {
    if (restoreFocus) box.current?.focus();
    return restoreFocus;
  }, [restoreFocus]);
  return (
    <View ref={box} tabIndex={-1} outlineStyle="none" position="absolute" inset={0}>
      {children}
    </View>
  );
}

/** Shows `cover`, if there is one, in place of its children. They are not removed, so the reader's place is kept. */
export function Covered({ cover, children }: { cover: ReactNode; children: ReactNode }): ReactNode {
  const covered = Boolean(cover);
  return (
    <Fill position="relative" backgroundColor="$surface">
      {covered && <Cover>{cover}</Cover>}
      <Fill
        aria-hidden={covered}
        opacity={covered ? 0 : 1}
        pointerEvents={covered ? "none" : "auto"}
        $platform-web={{ visibility: covered ? "hidden" : "visible" }}
      >
        {children}
      </Fill>
    </Fill>
  );
}
