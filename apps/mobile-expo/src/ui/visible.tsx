// biome-ignore-all lint/suspicious/noArrayIndexKey: the parts of a text never change places.
import { Text } from "@tamagui/core";
import type { ReactNode } from "react";
import { codeRuns, proseRuns } from "./runs.ts";

/** Text from an agent, for use inside Body or Mono, with hidden characters spelled out and marked. */
export function Visible({ text, code }: { text: string; code?: boolean }): ReactNode {
  return (code ? codeRuns(text) : proseRuns(text)).map((run, position) =>
    run.hidden ? (
      <Text key={position} fontFamily="$mono" color="$warning" backgroundColor="$warningSoft">
        {run.text}
      </Text>
    ) : (
      run.text
    ),
  );
}
