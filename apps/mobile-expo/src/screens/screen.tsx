import { useMedia, View } from "@tamagui/core";
import type { ReactNode } from "react";
import type { ScreenProps } from "../navigation.ts";
import { useAppState } from "../state/context.ts";
import { Fill } from "../ui/layout.tsx";
import { DecisionsScreen } from "./decisions.tsx";
import { InboxScreen } from "./inbox.tsx";
import { obstacleOf } from "./obstacles.ts";
import { PairScreen } from "./pair.tsx";
import { SearchScreen } from "./search.tsx";
import { SessionsScreen } from "./sessions.tsx";
import { SettingsScreen } from "./settings.tsx";
import { Sidebar } from "./sidebar.tsx";

/** The screen for a route; or the pairing screen, while nothing else can work. */
export function Screen({ route, navigation }: ScreenProps): ReactNode {
  const { wide } = useMedia();
  const usable = useAppState(
    ({ pairing, step, view }) =>
      !!pairing && step.kind !== "confirming" && step.kind !== "pairing" && !obstacleOf(view.link),
  );
  const pairing = !usable || route.name === "pair";
  return (
    <Fill flexDirection="row" backgroundColor="$background">
      {wide && !pairing && <Sidebar route={route} navigation={navigation} />}
      <View role="main" flex={1} flexBasis={0} minWidth="$none">
        {pairing ? (
          <PairScreen navigation={route.name === "pair" ? navigation : undefined} />
        ) : (
          <Content route={route} navigation={navigation} />
        )}
      </View>
    </Fill>
  );
}

function Content({ route, navigation }: ScreenProps): ReactNode {
  if (route.name === "inbox") return <InboxScreen id={route.id} navigation={navigation} />;
  if (route.name === "decisions") return <DecisionsScreen id={route.id} navigation={navigation} />;
  if (route.name === "sessions") return <SessionsScreen route={route} navigation={navigation} />;
  if (route.name === "search") return <SearchScreen route={route} navigation={navigation} />;
  return <SettingsScreen navigation={navigation} />;
}
