import type { ReactNode } from "react";
import type { Navigation } from "../navigation.ts";
import { useAppState } from "../state/context.ts";
import { Button } from "../ui/button.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { obstacleOf } from "./obstacles.ts";

const UNKNOWN = {
  icon: "computer",
  title: "That computer is not paired here",
  advice: "To add it, run `compa pair` on it and scan the code.",
} as const;

/** In place of a screen whose computer is not paired, or has a link that waiting will not mend. */
export function Unreachable({ unknown, navigation }: { unknown: boolean; navigation: Navigation }): ReactNode {
  const link = useAppState(({ view }) => view.link);
  return (
    <CentredMessage level={1} {...((!unknown && obstacleOf(link)) || UNKNOWN)}>
      <Button label="Go to the inbox" onPress={() => navigation.replace({ name: "inbox" })} />
    </CentredMessage>
  );
}
