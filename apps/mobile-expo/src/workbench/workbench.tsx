import { useMedia } from "@tamagui/core";
import type { ReactNode } from "react";
import { oneLine, projectName } from "../card/summary.ts";
import type { WorkbenchProps } from "../navigation.ts";
import { Troubles } from "../screens/chrome.tsx";
import { useApp, useSession } from "../state/context.ts";
import { Fill, Row } from "../ui/layout.tsx";
import { lazyScreen } from "../ui/lazy-screen.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { type Bench, useBench } from "./bench.ts";
import { Navigator, type NavigatorProps } from "./navigator.tsx";
import { NothingOpen } from "./nothing-open.tsx";
import { hasPanes, hasTerminal, withTerminal } from "./place.ts";
import { PlaceRow } from "./rows.tsx";
import { SizedPane } from "./sized-pane.tsx";

const Agent = lazyScreen<Bench>(async () => (await import("./agent.tsx")).Agent);
const OpenDiff = lazyScreen<Bench>(async () => (await import("./changes.tsx")).OpenDiff);
const OpenFile = lazyScreen<Bench>(async () => (await import("./files.tsx")).OpenFile);
const Terminal = lazyScreen<Bench>(async () => (await import("./terminal.tsx")).Terminal);

function Open({ bench }: { bench: Bench }): ReactNode {
  const { route, session, workspace } = bench;
  const computer = useApp().id;
  if (route.name === "file" && route.path) return <OpenFile {...bench} />;
  if (route.name === "files" || route.name === "file") return <NothingOpen />;
  if (route.name === "terminal") {
    return (
      <Fill id="pane-terminal">
        <Terminal {...bench} />
      </Fill>
    );
  }
  return <OpenDiff key={`${computer} ${session ?? workspace}`} {...bench} />;
}

function StatusBar({ route, session, workspace = "", arrange }: Bench): ReactNode {
  const branch = useSession(session)?.driven?.branch;
  const open = hasTerminal(route);
  return (
    <Row paddingLeft="$lg" paddingRight="$xs" paddingVertical="$hair" borderTopWidth="$line" borderColor="$border">
      <Heading level={1} kind="caption" fontWeight="$medium" numberOfLines={1}>
        {oneLine(projectName({ workspace })) || "Workbench"}
      </Heading>
      <Body kind="caption" muted numberOfLines={1} flex={1} flexBasis={0}>
        {oneLine(branch || workspace)}
      </Body>
      <PlaceRow
        label="Terminal"
        icon="shell"
        aria-expanded={open}
        disabled={!workspace}
        flexShrink={0}
        onPress={() => arrange(withTerminal(route, !open))}
      />
    </Row>
  );
}

type PanesProps = NavigatorProps & Pick<WorkbenchProps, "whole" | "children">;

export function Panes({ whole, children, ...navigator }: PanesProps): ReactNode {
  const { bench } = navigator;
  const { route, session, workspace, Divider } = bench;
  const { roomy } = useMedia();
  const panes = !whole && hasPanes(route);
  const drawn = panes && route.name !== "undo" && route.name !== "search";
  return (
    <Fill flexDirection="row" position="relative" backgroundColor="$background">
      <Navigator {...navigator} />
      <Fill role="main" {...(panes && { backgroundColor: "$surface", minWidth: roomy ? "$options" : "$none" })}>
        {drawn && <Troubles />}
        <Fill id="pane-centre" overflow="hidden">
          {drawn ? <Open bench={bench} /> : children}
        </Fill>
        {panes && workspace && route.under === "terminal" && route.name !== "terminal" && (
          <SizedPane name="terminal" Divider={Divider}>
            <Terminal {...bench} />
          </SizedPane>
        )}
        {panes && <StatusBar {...bench} />}
      </Fill>
      {panes && session && (
        <SizedPane
          name="agent"
          role="complementary"
          aria-label="Agent"
          backgroundColor="$surface"
          flexShrink={1}
          Divider={Divider}
        >
          <Agent {...bench} />
        </SizedPane>
      )}
    </Fill>
  );
}

/** The panes alone, as a tablet's native app has them. desk/ adds what a browser can. */
export function Workbench({ route, navigation, ...page }: WorkbenchProps): ReactNode {
  return <Panes bench={useBench({ route, navigation })} {...page} />;
}
