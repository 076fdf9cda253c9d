// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { Text } from "@tamagui/core";
import type { ReactNode } from "react";
import { useHost } from "../state/context.ts";
import { codeRuns, proseRuns } from "./runs.ts";

// Hebrew is the first script that is written from right to left.
const NOT_LATIN = /[\u0590-\uffff]/;

/** Right-to-left letters would otherwise swap a command's operands on screen. */
function InOrder({ text }: { text: string }): ReactNode {
  return useHost().leftToRight(text);
}

/** Text from an agent, for use inside Body or Mono, with hidden characters spelled out and marked. */
export function Visible({ text, code }: { text: string; code?: boolean }): ReactNode {
  return (code ? codeRuns(text) : proseRuns(text)).map((run, position) =>
    run.hidden ? (
      <Text key={position} fontFamily="$mono" color="$warning" backgroundColor="$warningSoft">
        {run.text}
      </Text>
    ) : code && NOT_LATIN.test(run.text) ? (
      <InOrder key={position} text={run.text} />
    ) : (
      run.text
    ),
  );
}
