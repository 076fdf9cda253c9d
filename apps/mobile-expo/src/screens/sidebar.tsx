import { View } from "@tamagui/core";
import type { ReactNode } from "react";
import type { Navigation, Route } from "../navigation.ts";
import { useAcross } from "../state/context.ts";
import { Control } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { ConnectionStatus, useComputersTitle } from "./chrome.tsx";

const PLACES = [
  { name: "inbox", label: "Inbox", icon: "inbox" },
  { name: "sessions", label: "Sessions", icon: "sessions" },
  { name: "search", label: "Search", icon: "search" },
  { name: "decisions", label: "Past decisions", icon: "clock" },
  { name: "rules", label: "Rules", icon: "shield" },
  { name: "settings", label: "Settings", icon: "settings" },
] as const;

export function Sidebar({ route, navigation }: { route: Route; navigation: Navigation }): ReactNode {
  const waiting = useAcross((across) => across.waiting);
  const computer = useComputersTitle();
  return (
    <View role="navigation" width="$sidebar" paddingHorizontal="$md" borderRightWidth="$line" borderColor="$border">
      <Row height="$bar" paddingHorizontal="$sm">
        <View padding="$xs" borderRadius="$md" backgroundColor="$accent">
          <Icon name="logo" colour="onAccent" />
        </View>
        <Body strong>Code Compa</Body>
      </Row>
      <Fill gap="$hair">
        {PLACES.map(({ name, label, icon }) => (
          <Control
            key={name}
            label={name === "inbox" && waiting > 0 ? `${label}, ${waiting}` : label}
            aria-current={route.name === name}
            tone={route.name === name ? "neutral" : "quiet"}
            minHeight="$tile"
            paddingHorizontal="$md"
            gap="$md"
            borderRadius="$md"
            onPress={() => navigation.open({ name })}
          >
            <Icon name={icon} colour={route.name === name ? "color" : "muted"} />
            <Body kind="small" fontWeight="$medium" flexGrow={1}>
              {`${label} `}
            </Body>
            {name === "inbox" && waiting > 0 && (
              <View paddingHorizontal="$sm" borderRadius="$round" backgroundColor="$accent">
                <Body kind="caption" strong color="$onAccent">
                  {waiting}
                </Body>
              </View>
            )}
          </Control>
        ))}
      </Fill>
      <View padding="$md" paddingBottom="$thumb" gap="$xs">
        <Body kind="small" fontWeight="$medium" numberOfLines={1}>
          <Visible text={computer} />
        </Body>
        <ConnectionStatus all />
      </View>
    </View>
  );
}
