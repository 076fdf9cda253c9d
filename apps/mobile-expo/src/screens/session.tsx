import { sessionTitle } from "@compa/client";
import type { Item } from "@compa/proto/session";
import { useMedia, View } from "@tamagui/core";
import { type ReactNode, useEffect, useState } from "react";
import { oneLine, projectName } from "../card/summary.ts";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { useApp, useAppState, useComputerName, useSession } from "../state/context.ts";
import { Composer } from "../timeline/composer.tsx";
import { TimelinePane } from "../timeline/timeline.tsx";
import { WholeText } from "../timeline/whole-text.tsx";
import { IconButton, TextButton } from "../ui/button.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { Warning } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { ConnectionStatus, Troubles } from "./chrome.tsx";

function Head({ id, navigation }: { id: string; navigation: Navigation }): ReactNode {
  const app = useApp();
  const { wide } = useMedia();
  const session = useSession(id);
  const computer = useComputerName();
  const online = useAppState(({ view }) => view.link.kind === "online");
  const elsewhere = useAppState(({ view }) => view.inbox.pending.filter((request) => request.session !== id).length);
  const announced = useAppState((state) => state.announced.includes(id));
  useEffect(() => {
    if (announced) app.dismissAnnouncement(id);
  }, [app, id, announced]);
  return (
    <>
      <Row
        height="$bar"
        paddingHorizontal="$xs"
        gap="$xs"
        borderBottomWidth="$line"
        borderColor="$border"
        $wide={{ paddingLeft: "$xl", paddingRight: "$md" }}
      >
        {!wide && <IconButton label="Back" icon="back" onPress={navigation.back} />}
        <Fill>
          <Heading level={wide ? 2 : 1} fontSize="$body" numberOfLines={1}>
            {session ? oneLine(sessionTitle(session)) : "Session"}
          </Heading>
          {session && (
            <Body kind="caption" muted numberOfLines={1}>
              {oneLine([projectName(session), session.agentLabel, computer].filter(Boolean).join(" · "))}
            </Body>
          )}
        </Fill>
        {!wide && online && elsewhere > 0 && (
          <TextButton
            label={`Inbox, ${elsewhere} from other sessions`}
            text={`${elsewhere}`}
            icon="inbox"
            tone="neutral"
            onPress={() => navigation.open({ name: "inbox" })}
          />
        )}
        {!wide && !online && <ConnectionStatus />}
        <IconButton
          label="Undo changes"
          icon="undo"
          marginRight="$-sm"
          onPress={() => navigation.open({ name: "undo", id })}
        />
        <IconButton label="Search this session" icon="search" onPress={() => navigation.open({ name: "search", id })} />
      </Row>
      {session?.watchOnly ? (
        <Page paddingVertical="$sm">
          <Warning>
            <Visible text={`Watch only. ${session.watchOnly}`} />
          </Warning>
        </Page>
      ) : null}
    </>
  );
}

/** One session: a whole screen on a phone, and a pane on a wide screen. Give it a key for its `id` and its hit. */
export function SessionScreen({ id, route, navigation }: ScreenProps & { id: string }): ReactNode {
  const { wide } = useMedia();
  const [whole, setWhole] = useState<Item>();
  return (
    <Fill position="relative" backgroundColor="$surface">
      {/* Covered but not removed, so that the reader's place is kept. */}
      <Fill aria-hidden={whole !== undefined} $platform-web={{ visibility: whole ? "hidden" : "visible" }}>
        <Head id={id} navigation={navigation} />
        {!wide && <Troubles />}
        <TimelinePane session={id} route={route} navigation={navigation} onReadAll={setWhole} />
        <Composer id={id} navigation={navigation} />
      </Fill>
      {whole && (
        <View position="absolute" inset={0} backgroundColor="$surface">
          <WholeText session={id} item={whole} onClose={() => setWhole(undefined)} />
        </View>
      )}
    </Fill>
  );
}
