import { useEvent, useMedia } from "@tamagui/core";
import { type ComponentType, useMemo, useState } from "react";
import type { Navigation, Route, ScreenProps } from "../navigation.ts";
import { useApp, useSession } from "../state/context.ts";
import { arrive, hasPanes, sessionOf } from "./place.ts";
import type { DividerProps } from "./sized-pane.tsx";

/** What every pane is given. Its navigation leaves the other panes alone. */
export interface Bench extends ScreenProps {
  session?: string;
  workspace?: string;
  /** Changes the arrangement only, so Back skips it. */
  arrange(route: Route): void;
  /** A folded navigator is a rail of icons. Where room is short it starts so, and unfolds over the panes. */
  folded: boolean;
  fold(folded: boolean): void;
  /** What only a browser has. */
  Divider?: ComponentType<DividerProps>;
}

export function useBench({ route, navigation: outer }: ScreenProps): Bench {
  const { roomy } = useMedia();
  const computer = useApp().id;
  const session = sessionOf(route);
  const ofSession = useSession(session)?.workspace;
  const [chosen, choose] = useState<{ roomy: boolean; folded: boolean }>();
  const go = useEvent((how: "open" | "replace", to: Route) => {
    if (!roomy) choose(undefined);
    outer[how](arrive({ ...route, computer }, hasPanes(to) ? { computer, ...to } : to));
  });
  const navigation = useMemo(
    (): Navigation => ({ open: (to) => go("open", to), replace: (to) => go("replace", to), back: outer.back }),
    [go, outer],
  );
  return {
    route,
    navigation,
    session,
    workspace: route.workspace ?? ofSession,
    arrange: outer.replace,
    folded: chosen?.roomy === roomy ? chosen.folded : !roomy,
    fold: (folded) => choose({ roomy, folded }),
  };
}
