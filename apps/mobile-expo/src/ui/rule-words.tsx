// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import type { ReactNode } from "react";
import { Mono } from "./text.tsx";
import { Visible } from "./visible.tsx";

/** A rule in the bridge's words, for use inside Body. Its patterns, between backticks, are monospaced. */
export function RuleWords({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, position) =>
    position % 2 ? (
      <Mono key={position} fontSize="$body" color="$accentText">
        <Visible code text={part} />
      </Mono>
    ) : (
      <Visible key={position} text={part} />
    ),
  );
}
