import { describeOutOfReach } from "@compa/client";
import { useMedia, View } from "@tamagui/core";
import type { ReactNode } from "react";
import { oneLine } from "../card/summary.ts";
import type { Navigation } from "../navigation.ts";
import { useAppState, useComputerName, useComputers, useEach, useHub, useHubState } from "../state/context.ts";
import { crowdingAt } from "../state/crowding.ts";
import { Control, IconButton } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Advice, Warning } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { clockTime } from "../ui/time.ts";
import { linkWords } from "./link-words.ts";
import { obstacleOf } from "./obstacles.ts";

/** Of this computer, or of `all`. */
export function ConnectionStatus({ all }: { all?: boolean }): ReactNode {
  const own = useAppState((state) => state.view.link.kind);
  const each = useEach((state) => state.view.link.kind);
  const kinds = all ? each : [own];
  const online = kinds.filter((kind) => kind === "online").length;
  const offline = online === 0 && !kinds.includes("connecting");
  const connected = online === kinds.length ? "Connected" : `${online} of ${kinds.length} connected`;
  return (
    <Row role="status" aria-label="Connection" aria-live="polite" flexShrink={0}>
      {offline ? (
        <Icon name="offline" size="iconSmall" colour="warning" />
      ) : (
        <View
          width="$dot"
          height="$dot"
          borderRadius="$round"
          backgroundColor={online > 0 ? "$accent" : "$borderStrong"}
        />
      )}
      <Body kind="caption" fontWeight="$medium" color={offline ? "$warning" : "$muted"}>
        {offline ? "Offline" : online > 0 ? connected : "Connecting"}
      </Body>
    </Row>
  );
}

function Trouble({ text }: { text: string }): ReactNode {
  return (
    <Warning marginHorizontal="$md" marginVertical="$sm">
      <Advice text={text} kind="small" color="$warning" />
    </Warning>
  );
}

function StorageTrouble(): ReactNode {
  if (!useHubState((state) => state.storageBlocked)) return null;
  return (
    <Trouble text="Storage is blocked here, so this pairing lasts only until the app is closed or reloaded. Allow site data to keep it." />
  );
}

/** What is wrong with this computer's link for now, and what to do about it. */
export function Troubles(): ReactNode {
  const link = useAppState(({ view }) => view.link);
  const name = oneLine(useComputerName()).replaceAll("`", "'") || "the computer";
  const obstacle = obstacleOf(link);
  const relay = useAppState(({ pairing }) => pairing.relay);
  const { host } = useHub();
  return (
    <>
      {link.kind === "offline" && (
        <Trouble
          text={`No link to ${name} since ${clockTime(link.since)}. Still trying. ${crowdingAt(host, relay) ?? describeOutOfReach(link.outOfReach).replaceAll('"', "`")}`}
        />
      )}
      {obstacle && <Trouble text={`${obstacle.title}. ${obstacle.advice}`} />}
      <StorageTrouble />
    </>
  );
}

/** For a screen of all the computers. One of several being asleep is usual, so each reason gets just a line. */
export function AllTroubles({ navigation }: { navigation: Navigation }): ReactNode {
  const hub = useHub();
  const computers = useComputers();
  const reasons = useEach(({ view: { link } }) =>
    link.kind === "online" || link.kind === "connecting" ? "" : linkWords(link),
  );
  if (computers.length === 1) return <Troubles />;
  const lines = [...new Set(reasons)].filter(Boolean).map((reason) => {
    const troubled = computers.filter((_, index) => reasons[index] === reason);
    const [only] = troubled.length === 1 ? troubled : [];
    const text = `${only ? oneLine(hub.nameOf(only)) : `${troubled.length} computers`}: ${reason}`;
    return (
      <Control
        key={reason}
        label={text}
        paddingHorizontal="$md"
        marginHorizontal="$md"
        marginTop="$sm"
        borderRadius="$md"
        backgroundColor="$warningSoft"
        onPress={() => navigation.open(only ? { name: "computer", computer: only.id } : { name: "settings" })}
      >
        <Icon name="offline" size="iconSmall" colour="warning" />
        <Body kind="small" color="$warning" flex={1} flexBasis={0} paddingVertical="$xs">
          {text}
        </Body>
        <Icon name="forward" size="iconSmall" colour="warning" />
      </Control>
    );
  });
  return (
    <>
      {lines}
      <StorageTrouble />
    </>
  );
}

interface TopBarProps {
  title?: string;
  /** The screen is about all the computers. */
  all?: boolean;
  navigation: Navigation;
  children?: ReactNode;
}

/** The top of every screen but the phone's inbox. On a wide screen the navigator does the rest of its job. */
export function TopBar({ title, all, navigation, children }: TopBarProps): ReactNode {
  const { wide } = useMedia();
  return (
    <Row height="$bar" paddingLeft="$xs" paddingRight="$lg" gap="$xs" $wide={{ paddingHorizontal: "$xl" }}>
      {!wide && <IconButton label="Back" icon="back" onPress={navigation.back} />}
      <Fill>
        {title ? (
          <Heading level={1} numberOfLines={1}>
            {title}
          </Heading>
        ) : null}
      </Fill>
      {!wide && <ConnectionStatus all={all} />}
      {children}
    </Row>
  );
}

/** The only computer's name, or how many there are. */
export function useComputersTitle(): string {
  const names = useEach(({ pairing }) => pairing.computer);
  return names.length > 1 ? `${names.length} computers` : (names[0] ?? "");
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
