import { useEvent, useMedia } from "@tamagui/core";
import { type ReactNode, useEffect } from "react";
import { FullCard } from "../card/full-card.tsx";
import type { Navigation } from "../navigation.ts";
import { useApp } from "../state/context.ts";
import { useRequest } from "../state/use-request.ts";
import { Fill } from "../ui/layout.tsx";
import { CentredMessage } from "../ui/message.tsx";
import { TopBar, Troubles } from "./chrome.tsx";

interface CardScreenProps {
  id: string;
  navigation: Navigation;
  /** Called when a card that was answered here has shown its outcome and left the inbox. */
  onDone?(): void;
}

/** One request: a whole screen on a phone, and a pane on a wide screen. Give it its `id` as a key. */
export function CardScreen({ id, navigation, onDone }: CardScreenProps): ReactNode {
  const { wide } = useMedia();
  const { request, problem } = useRequest(id);
  const app = useApp();
  const done = useEvent(onDone);
  useEffect(
    () =>
      app.store.subscribe((state, before) => {
        if (before.answering.has(id) && !state.answering.has(id) && state.cards !== before.cards) done();
      }),
    [app, id, done],
  );
  const openSession = useEvent(() => navigation.open({ name: "sessions", id: request?.session }));
  const level = wide ? 2 : 1;
  return (
    <Fill backgroundColor="$surface">
      {!wide && <TopBar navigation={navigation} />}
      {!wide && <Troubles />}
      {request && <FullCard request={request} level={level} onOpenSession={openSession} />}
      {!request && problem && (
        <CentredMessage level={level} icon="warning" title="This request cannot be shown" advice={problem} />
      )}
      {!request && !problem && (
        <CentredMessage
          level={level}
          icon="clock"
          title="Loading the request"
          advice="It appears as soon as the computer answers."
        />
      )}
    </Fill>
  );
}
