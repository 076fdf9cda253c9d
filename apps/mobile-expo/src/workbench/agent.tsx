import { useEvent, View } from "@tamagui/core";
import { type ReactNode, useMemo } from "react";
import { InboxCard } from "../card/inbox-card.tsx";
import type { Route } from "../navigation.ts";
import { SessionScreen } from "../screens/session.tsx";
import { useApp, useAppState } from "../state/context.ts";
import { Scroll } from "../ui/scroll.tsx";
import type { Bench } from "./bench.ts";

/** Enough for a small edit with the lines around it. */
const CODE_ROWS = 14;

/** The session's oldest request. It never takes the focus, and the next one is a new element, so no key carries over. */
function WaitingCard({ id, onOpen }: { id: string; onOpen(card: string): void }): ReactNode {
  const request = useAppState(({ cards }) => cards.find(({ session }) => session === id));
  if (!request) return null;
  return (
    <View
      key={request.id}
      id="pane-card"
      maxHeight="72%"
      backgroundColor="$sunken"
      borderTopWidth="$line"
      borderColor="$border"
    >
      <Scroll label="Waiting request">
        <View padding="$sm">
          <InboxCard request={request} rows={CODE_ROWS} onOpen={() => onOpen(request.id)} />
        </View>
      </Scroll>
    </View>
  );
}

export function Agent({ session: id = "", route: whole, navigation: outer, arrange }: Bench): ReactNode {
  const { card } = whole;
  // The centre may have moved on since a card was opened, so closing it is no step back.
  const back = useEvent(() => arrange({ ...whole, card: undefined }));
  const navigation = useMemo(() => ({ ...outer, back }), [outer, back]);
  const computer = useApp().id;
  const { item, page } = whole.name === "sessions" ? whole : { item: undefined, page: undefined };
  const route = useMemo(
    (): Route => ({ name: "sessions", computer, id, card, item, page }),
    [computer, id, card, item, page],
  );
  return (
    <SessionScreen key={`${computer} ${id} ${item}`} pane id={id} route={route} navigation={navigation}>
      {!card && <WaitingCard id={id} onOpen={(request) => navigation.open({ ...route, card: request })} />}
    </SessionScreen>
  );
}
