import { useMedia, View } from "@tamagui/core";
import type { ReactNode } from "react";
import { RequestRow } from "../card/request-row.tsx";
import type { Navigation } from "../navigation.ts";
import { AppContext, useHost } from "../state/context.ts";
import { useDecisions } from "../state/use-decisions.ts";
import { Button } from "../ui/button.tsx";
import { Fill } from "../ui/layout.tsx";
import { CentredMessage, Warning } from "../ui/message.tsx";
import { CardScreen } from "./card.tsx";
import { AllTroubles, Panes, TopBar } from "./chrome.tsx";

interface DecisionsProps {
  id?: string;
  navigation: Navigation;
}

export function DecisionsScreen({ id, navigation }: DecisionsProps): ReactNode {
  const { wide } = useMedia();
  const card = id && <CardScreen key={id} id={id} navigation={navigation} />;
  const list = <DecisionList id={id} navigation={navigation} />;
  if (!wide) return card || list;
  return (
    <Panes list={list}>
      {card || (
        <CentredMessage
          icon="clock"
          title="Look back"
          advice="Choose a decision to see what was asked, and who answered."
        />
      )}
    </Panes>
  );
}

function DecisionList({ id, navigation }: DecisionsProps): ReactNode {
  const { List } = useHost();
  const { wide } = useMedia();
  const { rows, loaded, more, loading, problem, loadMore } = useDecisions();
  const open = wide ? navigation.replace : navigation.open;
  return (
    <Fill backgroundColor="$surface">
      <TopBar all title="Past decisions" navigation={navigation} />
      <AllTroubles navigation={navigation} />
      {rows.length > 0 ? (
        <Fill>
          <List
            label="Decisions, newest first"
            items={rows}
            keyOf={({ app, request }) => `${app.id} ${request.id}`}
            draw={({ app, request }) => (
              <View paddingHorizontal="$xs" $wide={{ paddingHorizontal: "$md" }}>
                <AppContext value={app}>
                  <RequestRow
                    request={request}
                    selected={request.id === id}
                    onOpen={() => open({ name: "decisions", computer: app.id, id: request.id })}
                  />
                </AppContext>
              </View>
            )}
          />
        </Fill>
      ) : !loaded ? (
        <CentredMessage icon="clock" title="Loading decisions" advice="They appear as soon as the computer answers." />
      ) : (
        <CentredMessage icon="clock" title="No decisions yet" advice="Answer a request, and it is kept here." />
      )}
      {more && (
        <View padding="$lg" gap="$sm">
          {problem ? <Warning role="alert">{problem}</Warning> : null}
          <Button label={problem ? "Try again" : "Load older decisions"} disabled={loading} onPress={loadMore} />
        </View>
      )}
    </Fill>
  );
}
