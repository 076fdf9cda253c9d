import { useMedia } from "@tamagui/core";
import { type ComponentType, type ReactNode, useEffect, useMemo } from "react";
import { isAboutOneComputer, onComputer, type ScreenProps, type WorkbenchProps } from "../navigation.ts";
import { AppContext, useAcross, useEach, useHub, useHubState } from "../state/context.ts";
import { Fill } from "../ui/layout.tsx";
import { lazyScreen } from "../ui/lazy-screen.tsx";
import { ComputerScreen } from "./computer-settings.tsx";
import { DecisionsScreen } from "./decisions.tsx";
import { InboxScreen } from "./inbox.tsx";
import { obstacleOf } from "./obstacles.ts";
import { PairScreen } from "./pair.tsx";
import { SettingsScreen } from "./settings.tsx";
import { Unreachable } from "./unreachable.tsx";

const loadSessions = async (): Promise<ComponentType<ScreenProps>> => (await import("./sessions.tsx")).SessionsScreen;
const SessionsScreen = lazyScreen(loadSessions);
const SearchScreen = lazyScreen(async () => (await import("./search.tsx")).SearchScreen);
const StartForm = lazyScreen(async () => (await import("../start/start-form.tsx")).StartForm);
const RulesScreen = lazyScreen(async () => (await import("../rules/rules-screen.tsx")).RulesScreen);
const UndoScreen = lazyScreen(async () => (await import("../undo/undo-screen.tsx")).UndoScreen);
const NotificationsScreen = lazyScreen(async () => (await import("../push/screen.tsx")).NotificationsScreen);
const FilesScreen = lazyScreen(async () => (await import("../files/files-screen.tsx")).FilesScreen);
const ReviewScreen = lazyScreen(async () => (await import("../review/review-screen.tsx")).ReviewScreen);
const WorktreesScreen = lazyScreen(async () => (await import("../review/worktrees-screen.tsx")).WorktreesScreen);
const TerminalScreen = lazyScreen(async () => (await import("../terminal/terminal-screen.tsx")).TerminalScreen);
const MoveScreen = lazyScreen(async () => (await import("./move.tsx")).MoveScreen);

/** The screen for a route; or the pairing screen, while nothing else can work. */
export function Screen({
  route,
  navigation,
  Workbench,
}: ScreenProps & { Workbench: ComponentType<WorkbenchProps> }): ReactNode {
  const { wide } = useMedia();
  const hub = useHub();
  const app = useAcross(() => hub.find(route.computer) ?? hub.find(undefined));
  const busy = useHubState(({ step }) => step.kind === "confirming" || step.kind === "pairing");
  const blocked = useEach(({ view }) => obstacleOf(view.link) !== undefined);
  const bound = useMemo(() => (app ? onComputer(navigation, app.id) : navigation), [navigation, app]);
  const hasSessions = useEach(({ view }) => view.sessions.list.length > 0).includes(true);
  // Fetched ahead, so that a message can be written after the link is lost. Opening the screen reports a failure.
  useEffect(() => {
    if (hasSessions) loadSessions().catch(() => {});
  }, [hasSessions]);
  const stuck = app && blocked[hub.computers.indexOf(app)] && isAboutOneComputer(route) && route.name !== "computer";
  const unknown = route.computer !== undefined && route.computer !== app?.id;
  const pairing = !app || busy || (blocked.length === 1 && blocked[0]) || route.name === "pair";
  const whole = Boolean(unknown || stuck);
  const screen = pairing ? (
    <PairScreen navigation={route.name === "pair" ? navigation : undefined} />
  ) : whole ? (
    <Unreachable unknown={unknown} navigation={navigation} />
  ) : (
    <Content key={isAboutOneComputer({ name: route.name }) ? app.id : undefined} route={route} navigation={bound} />
  );
  return (
    <AppContext value={app}>
      {wide && !pairing ? (
        <Workbench route={route} navigation={bound} whole={whole}>
          {screen}
        </Workbench>
      ) : (
        <Fill role="main" backgroundColor="$background">
          {screen}
        </Fill>
      )}
    </AppContext>
  );
}

function Content({ route, navigation }: ScreenProps): ReactNode {
  if (route.name === "inbox") return <InboxScreen id={route.id} navigation={navigation} />;
  if (route.name === "decisions") return <DecisionsScreen id={route.id} navigation={navigation} />;
  if (route.name === "sessions") return <SessionsScreen route={route} navigation={navigation} />;
  if (route.name === "start") return <StartForm route={route} navigation={navigation} />;
  if (route.name === "rules") return <RulesScreen route={route} navigation={navigation} />;
  if (route.name === "undo") return <UndoScreen route={route} navigation={navigation} />;
  if (route.name === "files" || route.name === "file") return <FilesScreen route={route} navigation={navigation} />;
  if (route.name === "review" || route.name === "diff") return <ReviewScreen route={route} navigation={navigation} />;
  if (route.name === "worktrees") return <WorktreesScreen route={route} navigation={navigation} />;
  if (route.name === "terminal") return <TerminalScreen route={route} navigation={navigation} />;
  if (route.name === "search") return <SearchScreen route={route} navigation={navigation} />;
  if (route.name === "computer") return <ComputerScreen navigation={navigation} />;
  if (route.name === "notifications") return <NotificationsScreen route={route} navigation={navigation} />;
  if (route.name === "move") return <MoveScreen route={route} navigation={navigation} />;
  return <SettingsScreen navigation={navigation} />;
}
