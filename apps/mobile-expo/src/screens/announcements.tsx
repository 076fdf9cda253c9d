import { sessionTitle } from "@compa/client";
import { Scope } from "@compa/proto/device";
import type { Session } from "@compa/proto/session";
import type { ReactNode } from "react";
import { safeEnd } from "../card/code-lines.ts";
import { oneLine, projectName, withoutBold } from "../card/summary.ts";
import type { Navigation } from "../navigation.ts";
import { AppContext, useApp, useAppState, useComputerName, useComputers, useEach } from "../state/context.ts";
import { Marked, useStateMark } from "../timeline/session-state.tsx";
import { IconButton, TextButton } from "../ui/button.tsx";
import { Fill, Page, Panel, Row } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";
import { Visible } from "../ui/visible.tsx";

const LAST_WORDS = 110;

/** The end matters most: that is where the question is. */
function lastWords(text: string): string {
  const words = withoutBold(text).replaceAll(/\s+/g, " ").trim();
  if (words.length <= LAST_WORDS) return words;
  return `…${words.slice(safeEnd(words, words.length - LAST_WORDS)).replace(/^\S{0,20} /, "")}`;
}

function Announcement({ session, navigation }: { session: Session; navigation: Navigation }): ReactNode {
  const app = useApp();
  const mark = useStateMark(session);
  const replies = useAppState(({ view }) => view.device?.scope === Scope.DRIVE) && !session.cannotSend;
  const title = oneLine(sessionTitle(session));
  const open = (): void => navigation.open({ name: "sessions", computer: app.id, id: session.id });
  const where = [oneLine(useComputerName()), oneLine(projectName(session)), title].filter(Boolean).join(" · ");
  const words = lastWords(session.announcement?.text ?? "");
  return (
    <Panel flexDirection="row" alignItems="flex-start" padding="$none" gap="$none">
      <Fill paddingTop="$md" paddingBottom="$xs" paddingLeft="$lg" onPress={open} accessible={false}>
        <Row gap="$none" paddingBottom="$xs">
          <Marked mark={mark} />
          <Body kind="caption" muted numberOfLines={1}>{`· ${where}`}</Body>
        </Row>
        <Body kind="small">
          <Visible text={words} />
        </Body>
        <TextButton
          label={`${replies ? "Reply to" : "Open"} ${title}`}
          text={replies ? "Reply" : "Open"}
          alignSelf="flex-start"
          marginLeft="$-md"
          onPress={open}
        />
      </Fill>
      <IconButton label={`Dismiss ${title}`} icon="cross" onPress={() => app.dismissAnnouncement(session.id)} />
    </Panel>
  );
}

/** Turns that have just ended. They take their room from the far end of the list of cards, so no card moves. */
export function Announcements({ navigation, most }: { navigation: Navigation; most: number }): ReactNode {
  const announced = useEach((state) => state.announced);
  const lists = useEach(({ view }) => view.sessions.list);
  const sessions = useComputers()
    .flatMap((app, index) =>
      (announced[index] ?? []).flatMap((id) => {
        const session = lists[index]?.find((listed) => listed.id === id);
        return session ? { app, session } : [];
      }),
    )
    .sort((a, b) => (b.session.announcement?.at ?? 0) - (a.session.announcement?.at ?? 0));
  if (sessions.length === 0) return null;
  return (
    <Page padding="$md" paddingHorizontal="$md" gap="$sm" $wide={{ paddingHorizontal: "$md" }}>
      {sessions.slice(0, most).map(({ app, session }) => (
        <AppContext key={`${app.id} ${session.id}`} value={app}>
          <Announcement session={session} navigation={navigation} />
        </AppContext>
      ))}
      {sessions.length > most && (
        <TextButton
          label={`${sessions.length - most} more finished`}
          alignSelf="center"
          onPress={() => navigation.open({ name: "sessions" })}
        />
      )}
    </Page>
  );
}
