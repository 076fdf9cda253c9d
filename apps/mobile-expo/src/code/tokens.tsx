// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { useTheme } from "@tamagui/core";
import type { ReactNode } from "react";
import type { Colour } from "../../tamagui.config.ts";
import { useHost } from "../state/context.ts";
import { Visible } from "../ui/visible.tsx";
import type { Token } from "./highlight.ts";

/** One line of code, for use inside Mono, with hidden characters spelled out. `mark` lies behind changed words. */
export function Tokens({ tokens, mark }: { tokens: readonly Token[]; mark?: Colour }): ReactNode {
  const { Span } = useHost();
  const theme = useTheme();
  if (tokens.length === 0) return " ";
  return tokens.map(({ text, colour, changed }, position) =>
    colour || changed ? (
      <Span key={position} colour={colour && theme[colour].val} mark={changed && mark ? theme[mark].val : undefined}>
        <Visible code text={text} />
      </Span>
    ) : (
      <Visible key={position} code text={text} />
    ),
  );
}
