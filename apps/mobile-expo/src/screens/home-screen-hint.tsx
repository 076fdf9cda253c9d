import type { ReactNode } from "react";
import type { Navigation } from "../navigation.ts";
import { useHub, useHubState } from "../state/context.ts";
import { IconButton, TextButton } from "../ui/button.tsx";
import { Fill, Page, Panel } from "../ui/layout.tsx";
import { Body } from "../ui/text.tsx";

/** An iPhone offers no install prompt of its own. */
export function HomeScreenHint({ navigation }: { navigation: Navigation }): ReactNode {
  const hub = useHub();
  const wanted = useHubState(({ preferences }) => preferences.homeScreenHint);
  if (!wanted || hub.host.homeScreen !== "needed") return null;
  const gain = hub.host.oneComputerAt ? "open it with one tap" : "get notifications while the phone is locked";
  return (
    <Page paddingHorizontal="$md" paddingTop="$md">
      <Panel flexDirection="row" alignItems="flex-start" padding="$none" gap="$none">
        <Fill paddingTop="$md" paddingBottom="$xs" paddingLeft="$lg">
          <Body kind="small">{`Put Code Compa on your Home Screen to ${gain}.`}</Body>
          <TextButton
            label="Add to Home Screen"
            alignSelf="flex-start"
            marginLeft="$-md"
            onPress={() => navigation.open({ name: "move" })}
          />
        </Fill>
        <IconButton label="Dismiss this hint" icon="cross" onPress={() => hub.prefer({ homeScreenHint: false })} />
      </Panel>
    </Page>
  );
}
