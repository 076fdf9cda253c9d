import { sessionTitle, visibleText } from "@compa/client";
import type { Hit } from "@compa/proto/session";
import { Text } from "@tamagui/core";
import type { ReactNode } from "react";
import { oneLine, projectName } from "../card/summary.ts";
import type { ScreenProps } from "../navigation.ts";
import { AppContext, useComputerName, useHub, useHubState, useSession } from "../state/context.ts";
import { useSearch } from "../state/use-search.ts";
import { Button, Control } from "../ui/button.tsx";
import { Fill, Page, Row } from "../ui/layout.tsx";
import { CentredMessage, Warning } from "../ui/message.tsx";
import { Body } from "../ui/text.tsx";
import { clockTime } from "../ui/time.ts";
import { AllTroubles, TopBar } from "./chrome.tsx";

function HitRow({ hit, query, onOpen }: { hit: Hit; query: string; onOpen(): void }): ReactNode {
  const session = useSession(hit.session);
  const title = session ? `${projectName(session)} · ${sessionTitle(session)}` : "An older session";
  const where = oneLine([useComputerName(), title].filter(Boolean).join(" · "));
  const excerpt = visibleText(hit.excerpt.replaceAll(/[\r\n]+/g, " "));
  const start = excerpt.toLowerCase().indexOf(query.toLowerCase());
  const [from, to] = start < 0 ? [0, 0] : [start, start + query.length];
  return (
    <Control
      label={`${where}, ${clockTime(hit.at)}, ${excerpt}`}
      tone="quiet"
      padding="$md"
      marginHorizontal="$-md"
      onPress={onOpen}
    >
      <Fill gap="$xs">
        <Row>
          <Body kind="caption" muted fontWeight="$medium" numberOfLines={1} flexGrow={1}>
            {`${where} `}
          </Body>
          <Body kind="caption" muted flexShrink={0}>
            {`${clockTime(hit.at)} `}
          </Body>
        </Row>
        <Body kind="small">
          {excerpt.slice(0, from)}
          <Text fontFamily="$body" fontWeight="$strong" color="$accentText" backgroundColor="$accentSoft">
            {excerpt.slice(from, to)}
          </Text>
          {excerpt.slice(to)}
        </Body>
      </Fill>
    </Control>
  );
}

export function SearchScreen({ route, navigation }: ScreenProps): ReactNode {
  return <Search key={`${route.computer} ${route.id}`} route={route} navigation={navigation} />;
}

function Search({ route, navigation }: ScreenProps): ReactNode {
  const { host, store } = useHub();
  const typed = useHubState((state) => state.query);
  const query = typed.trim();
  const { results, loadMore } = useSearch(query, route.id);
  const finished = results && !results.more && !results.awaited;
  return (
    <Fill backgroundColor="$surface">
      <TopBar all title="Search" navigation={navigation} />
      <AllTroubles navigation={navigation} />
      <Page paddingBottom="$sm">
        <host.TextBox
          verbatim
          autoFocus={!typed}
          label="Search for"
          placeholder={route.id ? "Search this session" : "Search all sessions"}
          value={typed}
          onChange={(text) => store.setState({ query: text.replaceAll("\n", "") })}
        />
      </Page>
      {results?.hits.length ? (
        <Fill>
          <host.List
            label="Results"
            items={results.hits}
            keyOf={({ app, hit }) => `${app.id} ${hit.session} ${hit.item}`}
            draw={({ app, hit }) => (
              <Page>
                <AppContext value={app}>
                  <HitRow
                    hit={hit}
                    query={query}
                    onOpen={() =>
                      navigation.open({
                        name: "sessions",
                        computer: app.id,
                        id: hit.session,
                        item: hit.item,
                        page: hit.page,
                      })
                    }
                  />
                </AppContext>
              </Page>
            )}
          />
        </Fill>
      ) : (
        <CentredMessage
          icon="search"
          title={
            results ? (finished ? "Nothing found" : "Nothing found so far") : query ? "Searching" : "Find it again"
          }
          advice="Prompts, replies, commands and output are matched as typed, in any letter case."
        />
      )}
      {results?.more && (
        <Page paddingVertical="$lg" gap="$sm">
          {results.problem ? <Warning role="alert">{results.problem}</Warning> : null}
          <Button label={results.problem ? "Try again" : "Search further back"} onPress={loadMore} />
        </Page>
      )}
    </Fill>
  );
}
