import { sessionTitle } from "@compa/client";
import type { Driven, Item } from "@compa/proto/session";
import { useEvent, useMedia, View } from "@tamagui/core";
import { type ReactNode, useEffect, useState } from "react";
import { oneLine, projectName } from "../card/summary.ts";
import type { Navigation, ScreenProps } from "../navigation.ts";
import { useApp, useAppState, useComputerName, useOnline, useSession } from "../state/context.ts";
import { Composer } from "../timeline/composer.tsx";
import { Covered } from "../timeline/cover.tsx";
import { Details } from "../timeline/details.tsx";
import type { ShownPicture } from "../timeline/item-props.ts";
import { PhaseBar } from "../timeline/phase-bar.tsx";
import { TimelinePane } from "../timeline/timeline.tsx";
import { EnlargedPicture } from "../timeline/tool-pictures.tsx";
import { Tools } from "../timeline/tools.tsx";
import { WholeText } from "../timeline/whole-text.tsx";
import { IconButton, TextButton } from "../ui/button.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { Warning } from "../ui/message.tsx";
import { Body, Heading } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";
import { CardScreen } from "./card.tsx";
import { ConnectionStatus, Troubles } from "./chrome.tsx";

interface HeadProps {
  id: string;
  navigation: Navigation;
  pane?: boolean;
  onDetails(): void;
}

function Head({ id, navigation, pane, onDetails }: HeadProps): ReactNode {
  const app = useApp();
  const alone = !useMedia().wide && !pane;
  const session = useSession(id);
  const computer = useComputerName();
  const online = useOnline();
  const elsewhere = useAppState(({ view }) => view.inbox.pending.filter((request) => request.session !== id).length);
  const announced = useAppState((state) => state.announced.includes(id));
  useEffect(() => {
    if (announced) app.dismissAnnouncement(id);
  }, [app, id, announced]);
  return (
    <>
      <View borderBottomWidth="$line" borderColor="$border">
        <Row height="$bar" paddingRight="$xs" paddingLeft={alone ? "$xs" : "$xl"} gap="$xs">
          {alone && <IconButton label="Back" icon="back" onPress={navigation.back} />}
          <Fill>
            <Heading level={alone ? 1 : 2} fontSize="$body" numberOfLines={1}>
              {session ? oneLine(sessionTitle(session)) : "Session"}
            </Heading>
            {session && (
              <Body kind="caption" muted numberOfLines={1}>
                {oneLine(
                  [projectName(session), session.agentLabel, computer, session.driven?.branch]
                    .filter(Boolean)
                    .join(" · "),
                )}
              </Body>
            )}
          </Fill>
          {alone && online && elsewhere > 0 && (
            <TextButton
              label={`Inbox, ${elsewhere} from other sessions`}
              text={`${elsewhere}`}
              icon="inbox"
              tone="neutral"
              onPress={() => navigation.open({ name: "inbox" })}
            />
          )}
          {alone && !online && <ConnectionStatus />}
          <Row gap="$none">
            {pane && (
              <IconButton
                label="Undo changes"
                icon="undo"
                width="$step"
                onPress={() => navigation.open({ name: "undo", id })}
              />
            )}
            <IconButton
              label="Search this session"
              icon="search"
              width="$step"
              onPress={() => navigation.open({ name: "search", id })}
            />
            {session?.driven && <IconButton label="Session details" icon="more" width="$step" onPress={onDetails} />}
          </Row>
        </Row>
        {session && !pane && (
          <Tools
            computer={app.id}
            workspace={session.workspace}
            session={id}
            navigation={navigation}
            marginTop="$-xs"
            paddingHorizontal={alone ? "$xs" : "$md"}
            paddingBottom="$hair"
          />
        )}
      </View>
      <PhaseBar phase={session?.phase} />
      {session?.watchOnly ? (
        <Page paddingVertical="$sm">
          <Warning>
            <Visible text={`Watch only. ${session.watchOnly}`} />
          </Warning>
        </Page>
      ) : null}
      {alone && <Troubles />}
    </>
  );
}

function BackBar({ title, onBack }: { title: string; onBack(): void }): ReactNode {
  const { wide } = useMedia();
  return (
    <Row height="$bar" paddingHorizontal="$xs" gap="$xs">
      <IconButton label="Back" icon="back" onPress={onBack} />
      <Heading level={wide ? 2 : 1}>{title}</Heading>
    </Row>
  );
}

interface SessionProps extends ScreenProps {
  id: string;
  /** It is beside the workspace's files and changes, so it needs no way to them, and no way back. */
  pane?: boolean;
  /** Goes between the timeline and the box for a reply. */
  children?: ReactNode;
}

/** One session, which fills its box. Give it a key for its `id` and its hit. */
export function SessionScreen({ id, route, navigation, pane, children }: SessionProps): ReactNode {
  const { wide } = useMedia();
  const { page } = useApp().host;
  const session = useSession(id);
  const [whole, setWhole] = useState<Item>();
  const [picture, setPicture] = useState<ShownPicture>();
  /** Kept from their opening, since a session that is handed over to the desk is driven no more. */
  const [details, setDetails] = useState<Driven>();
  // The native stack keeps this screen as it is under the next. A page has to cover it itself.
  const openCard = useEvent((card: string) => navigation.open(page ? { ...route, card } : { name: "inbox", id: card }));
  const cover = (): ReactNode => {
    if (route.card) {
      return (
        <>
          {wide && <BackBar title="Request" onBack={navigation.back} />}
          <CardScreen key={route.card} id={route.card} navigation={navigation} onDone={navigation.back} />
        </>
      );
    }
    if (whole) return <WholeText session={id} item={whole} onClose={() => setWhole(undefined)} />;
    if (picture) {
      return (
        <>
          <BackBar title="Picture" onBack={() => setPicture(undefined)} />
          <EnlargedPicture session={id} {...picture} />
        </>
      );
    }
    if (!details || !session) return null;
    return (
      <>
        <BackBar title="Session details" onBack={() => setDetails(undefined)} />
        {!wide && <Troubles />}
        <Details session={session} driven={session.driven ?? details} onClose={() => setDetails(undefined)} />
      </>
    );
  };
  return (
    <Covered cover={cover()}>
      <Head id={id} navigation={navigation} pane={pane} onDetails={() => setDetails(session?.driven)} />
      <TimelinePane session={id} route={route} onReadAll={setWhole} onEnlarge={setPicture} onCard={openCard} />
      {children}
      <Composer id={id} onCard={openCard} />
    </Covered>
  );
}
