import { useMedia, View } from "@tamagui/core";
import type { ReactNode } from "react";
import { ConnectionStatus, useComputersTitle } from "../screens/chrome.tsx";
import { useAcross } from "../state/context.ts";
import { Control } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { lazyScreen } from "../ui/lazy-screen.tsx";
import { AsideContext } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import type { Bench } from "./bench.ts";
import { hasPanes, toolOf } from "./place.ts";
import { PLACES } from "./places.ts";
import { Count, PlaceRow, SmallButton } from "./rows.tsx";
import { SizedPane } from "./sized-pane.tsx";
import { Workspaces } from "./workspaces.tsx";

const TOOLS = [
  {
    tool: "changes",
    label: "Changes",
    icon: "changes",
    Tool: lazyScreen<Bench>(async () => (await import("./changes.tsx")).ChangesTool),
  },
  {
    tool: "files",
    label: "Files",
    icon: "folder",
    Tool: lazyScreen<Bench>(async () => (await import("./files.tsx")).FilesTool),
  },
] as const;

export interface NavigatorProps {
  bench: Bench;
  /** A browser's own buttons, for the head and the foot. */
  head?: ReactNode;
  foot?: ReactNode;
}

function Places({ bench: { route, navigation, folded }, at }: { bench: Bench; at: "head" | "foot" }): ReactNode {
  const waiting = useAcross((across) => across.waiting);
  return PLACES.filter((place) => place.at === at).map(({ name, label, icon }) => {
    const count = name === "inbox" ? waiting : 0;
    const props = {
      icon,
      label: count > 0 ? `${label}, ${count}` : label,
      current: route.name === name && !hasPanes(route),
      onPress: () => navigation.open({ name }),
    };
    return folded || at === "foot" ? (
      <SmallButton key={name} {...props} position="relative">
        <View position="absolute" top="$-xs" right="$-xs">
          <Count count={count} />
        </View>
      </SmallButton>
    ) : (
      <PlaceRow key={name} {...props} text={label}>
        <Count count={count} />
      </PlaceRow>
    );
  });
}

function Tools({ bench }: { bench: Bench }): ReactNode {
  const { route, arrange } = bench;
  return (
    <Fill marginTop="$sm" borderTopWidth="$line" borderColor="$border">
      <Row role="tablist" aria-label="Workspace" padding="$sm" gap="$xs">
        {TOOLS.map(({ tool, label, icon }) => (
          <PlaceRow
            key={tool}
            role="tab"
            {...{ label, icon }}
            current={tool === toolOf(route)}
            onPress={() => arrange({ ...route, tool })}
          />
        ))}
      </Row>
      {TOOLS.filter(({ tool }) => tool === toolOf(route)).map(({ tool, label, Tool }) => (
        <Fill key={tool} id="pane-tool" role="tabpanel" aria-label={label} overflow="hidden">
          <AsideContext value>
            <Tool {...bench} />
          </AsideContext>
        </Fill>
      ))}
    </Fill>
  );
}

function Rail({ bench, head, foot }: NavigatorProps): ReactNode {
  const { route, workspace, arrange, fold } = bench;
  return (
    <View
      id="pane-navigator"
      role="navigation"
      width="$rail"
      padding="$sm"
      paddingTop="$md"
      gap="$xs"
      borderRightWidth="$line"
      borderColor="$border"
    >
      <SmallButton label="Show the navigator" icon="navigator" onPress={() => fold(false)} />
      {head}
      <Places bench={bench} at="head" />
      {workspace && (
        <View gap="$xs" paddingTop="$sm" borderTopWidth="$line" borderColor="$border">
          {TOOLS.map(({ tool, label, icon }) => (
            <SmallButton
              key={tool}
              {...{ label, icon }}
              onPress={() => {
                arrange({ ...route, tool });
                fold(false);
              }}
            />
          ))}
        </View>
      )}
      <Fill />
      {foot}
      <Places bench={bench} at="foot" />
    </View>
  );
}

export function Navigator({ bench, head, foot }: NavigatorProps): ReactNode {
  const { roomy } = useMedia();
  const computer = useComputersTitle();
  const { workspace, folded, fold, Divider } = bench;
  if (folded) return <Rail {...{ bench, head, foot }} />;
  const over = { position: "absolute", top: 0, bottom: 0, left: 0, maxWidth: "70%", zIndex: "$drawer" } as const;
  return (
    <>
      <SizedPane
        name="navigator"
        role="navigation"
        backgroundColor="$background"
        Divider={Divider}
        {...(!roomy && over)}
      >
        <Row height="$bar" paddingLeft="$md" paddingRight="$sm" gap="$none">
          <View padding="$xs" marginRight="$sm" borderRadius="$sm" backgroundColor="$accent">
            <Icon name="logo" size="iconSmall" colour="onAccent" />
          </View>
          <Body kind="small" strong flexGrow={1} numberOfLines={1}>
            Code Compa
          </Body>
          {head}
          <SmallButton label="Hide the navigator" icon="navigator" onPress={() => fold(true)} />
        </Row>
        <View paddingHorizontal="$sm" paddingBottom="$xs" gap="$line">
          <Places bench={bench} at="head" />
        </View>
        <View minHeight="$none" flexShrink={1} {...(workspace ? { maxHeight: "26%" } : { flexGrow: 1, flexBasis: 0 })}>
          <Workspaces {...bench} />
        </View>
        {workspace && <Tools bench={bench} />}
        <View paddingHorizontal="$sm" paddingVertical="$xs" borderTopWidth="$line" borderColor="$border">
          <Row gap="$none">
            <Places bench={bench} at="foot" />
            <Fill />
            {foot}
          </Row>
          <Row paddingHorizontal="$md" paddingBottom="$xs">
            <ConnectionStatus all />
            <Body kind="caption" muted numberOfLines={1}>
              <Visible text={computer} />
            </Body>
          </Row>
        </View>
      </SizedPane>
      {!roomy && (
        <>
          <View width="$rail" />
          <Control
            aria-hidden
            tabIndex={-1}
            label="Hide the navigator"
            position="absolute"
            inset={0}
            zIndex="$veil"
            borderRadius="$none"
            backgroundColor="$scrim"
            onPress={() => fold(true)}
          />
        </>
      )}
    </>
  );
}
