import { isAskedPlan } from "@compa/client";
import type { Item } from "@compa/proto/session";
import { useEvent, View } from "@tamagui/core";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { Route } from "../navigation.ts";
import { useApp, useAppState } from "../state/context.ts";
import type { Unsent } from "../state/store.ts";
import { useTimeline } from "../state/use-timeline.ts";
import { IconButton, TextButton } from "../ui/button.tsx";
import { Fill, Page } from "../ui/layout.tsx";
import { CentredMessage, Warning } from "../ui/message.tsx";
import type { ItemActions, ShownPicture } from "./item-props.ts";
import { ItemRow } from "./item-row.tsx";
import { UnsentRow } from "./messages.tsx";

type Entry = { key: string } & ({ item: Item; opensSubagent: boolean } | { unsent: Unsent });

/** `found` is the item that a search led to. */
function entriesOf(all: readonly Item[], outbox: readonly Unsent[], found: string | undefined): Entry[] {
  const items = all.filter((item, index) => item.id === found || !isAskedPlan(item, all[index + 1]));
  return [
    ...items.map((item, index) => ({
      key: item.id,
      item,
      opensSubagent: items[index - 1]?.subagent !== item.subagent,
    })),
    ...outbox
      .map((unsent) => ({ key: `follow-up:${unsent.key}`, unsent }))
      .filter(({ key }) => !items.some(({ id }) => id === key)),
  ];
}

interface TimelineProps {
  session: string;
  route: Route;
  onCard(id: string): void;
  onReadAll(item: Item): void;
  onEnlarge(picture: ShownPicture): void;
}

export function TimelinePane({ session, route, onCard, onReadAll, onEnlarge }: TimelineProps): ReactNode {
  const { host, store } = useApp();
  const { view, timeline, jumpToNewest } = useTimeline(session, route.page);
  const outbox = useAppState((state) => state.outbox);
  const [reading, setReading] = useState(false);
  /** Counts the jumps to the newest item. Each starts a new feed, which opens there. */
  const [jumps, setJumps] = useState(0);
  const [unfolded, setUnfolded] = useState<ReadonlySet<string | undefined>>(new Set([route.item]));
  const actions = useMemo(
    (): ItemActions => ({
      toggle: ({ id }) =>
        setUnfolded((ids) => new Set(ids.has(id) ? [...ids].filter((other) => other !== id) : [...ids, id])),
      enlarge: onEnlarge,
      readAll: onReadAll,
      openRequest: onCard,
    }),
    [onCard, onReadAll, onEnlarge],
  );
  const showNewest = useEvent(() => {
    if (!reading && !view.later) return;
    jumpToNewest();
    setReading(false);
    setJumps(jumps + 1);
  });
  // A message that was just written is at the end, so go there.
  useEffect(
    () => store.subscribe((state, before) => state.outbox.length > before.outbox.length && showNewest()),
    [store, showNewest],
  );
  const entries = useMemo(
    () => entriesOf(view.items, view.later ? [] : outbox.filter((unsent) => unsent.session === session), route.item),
    [view, outbox, session, route.item],
  );
  const draw = (entry: Entry): ReactNode =>
    "unsent" in entry ? (
      <Page>
        <UnsentRow unsent={entry.unsent} />
      </Page>
    ) : (
      <ItemRow
        item={entry.item}
        opensSubagent={entry.opensSubagent}
        session={session}
        unfolded={unfolded.has(entry.key)}
        found={entry.key === route.item}
        actions={actions}
      />
    );
  return (
    <Fill position="relative">
      {entries.length > 0 ? (
        <host.Feed
          key={jumps}
          label="Timeline"
          items={entries}
          keyOf={({ key }) => key}
          draw={draw}
          live={!view.later}
          startAt={jumps === 0 ? route.item : undefined}
          onReading={(now) => {
            timeline?.setReading(now);
            setReading(now);
          }}
          onNear={(end) => void (view.problem ?? timeline?.load(end))}
        />
      ) : view.problem ? (
        <Fill />
      ) : view.loaded ? (
        <CentredMessage icon="sessions" title="Nothing here yet" advice="What the agent does appears as it happens." />
      ) : (
        <CentredMessage
          icon="clock"
          title="Loading the timeline"
          advice="It appears as soon as the computer answers."
        />
      )}
      {view.problem && (
        <Page paddingVertical="$sm" gap="$xs">
          <Warning role="alert">{view.problem}</Warning>
          <TextButton label="Try again" alignSelf="center" onPress={() => timeline?.resume()} />
        </Page>
      )}
      {(reading || view.later) && !view.problem && (
        <View position="absolute" bottom="$md" right="$lg">
          <IconButton
            label="Go to the newest"
            icon="newest"
            tone="primary"
            borderRadius="$round"
            onPress={showNewest}
          />
        </View>
      )}
    </Fill>
  );
}
