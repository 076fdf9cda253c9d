import { useMedia, View } from "@tamagui/core";
import type { ReactNode } from "react";
import type { Navigation } from "../navigation.ts";
import { useAppState, useHubState } from "../state/context.ts";
import { IconButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Advice, Warning } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { clockTime } from "../ui/time.ts";

export function ConnectionStatus(): ReactNode {
  const kind = useAppState((state) => state.view.link.kind);
  const offline = kind === "offline";
  return (
    <Row role="status" aria-label="Connection" aria-live="polite" flexShrink={0}>
      {offline ? (
        <Icon name="offline" size="iconSmall" colour="warning" />
      ) : (
        <View
          width="$dot"
          height="$dot"
          borderRadius="$round"
          backgroundColor={kind === "online" ? "$accent" : "$borderStrong"}
        />
      )}
      <Body kind="caption" fontWeight="$medium" color={offline ? "$warning" : "$muted"}>
        {offline ? "Offline" : kind === "online" ? "Connected" : "Connecting"}
      </Body>
    </Row>
  );
}

/** What is wrong for now, and what to do about it. */
export function Troubles(): ReactNode {
  const since = useAppState(({ view: { link } }) => (link.kind === "offline" ? link.since : undefined));
  const storageBlocked = useHubState((state) => state.storageBlocked);
  const troubles = [
    since !== undefined &&
      `No link to the computer since ${clockTime(since)}. Still trying. Check that it is awake, on this network and running \`compa\`.`,
    storageBlocked &&
      "Storage is blocked here, so this pairing lasts only until the app is closed or reloaded. Allow site data to keep it.",
  ];
  return troubles.map(
    (text) =>
      text && (
        <Warning key={text} marginHorizontal="$md" marginVertical="$sm">
          <Advice text={text} kind="small" color="$warning" />
        </Warning>
      ),
  );
}

interface TopBarProps {
  title?: string;
  navigation: Navigation;
  children?: ReactNode;
}

/** The top of every screen but the phone's inbox. On a wide screen the sidebar does the rest of its job. */
export function TopBar({ title, navigation, children }: TopBarProps): ReactNode {
  const { wide } = useMedia();
  return (
    <Row height="$bar" paddingLeft="$xs" paddingRight="$lg" gap="$xs" $wide={{ paddingHorizontal: "$xl" }}>
      {!wide && <IconButton label="Back" icon="back" onPress={navigation.back} />}
      <Fill>{title ? <Heading level={1}>{title}</Heading> : null}</Fill>
      {!wide && <ConnectionStatus />}
      {children}
    </Row>
  );
}

/** A wide screen's list, beside what is open. */
export function Panes({ list, children }: { list: ReactNode; children: ReactNode }): ReactNode {
  return (
    <Fill flexDirection="row" backgroundColor="$surface">
      <View width="$list" maxWidth="40%" borderRightWidth="$line" borderColor="$border">
        {list}
      </View>
      <Fill>{children}</Fill>
    </Fill>
  );
}
