import type { ReactNode } from "react";
import type { ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { useAppState } from "../state/context.ts";
import { TextButton } from "../ui/button.tsx";
import { Fill, Row } from "../ui/layout.tsx";
import { Note } from "../ui/message.tsx";
import { ChangeList } from "./change-list.tsx";
import { DiffView } from "./diff-view.tsx";
import { ShipBar } from "./ship-bar.tsx";

/** Comments lead to edits, which need an answer while the session is out of sight. */
function Waiting({ session, navigation }: { session?: string } & Pick<ScreenProps, "navigation">): ReactNode {
  const id = useAppState(({ view }) => view.inbox.pending.find((request) => request.session === session)?.id);
  if (!id) return null;
  return (
    <Row justifyContent="space-between" padding="$xs" paddingLeft="$lg" backgroundColor="$accentSoft">
      <Note strong icon="inbox" text="The agent is waiting for you" />
      <TextButton label="Review the request" text="Review" onPress={() => navigation.open({ name: "inbox", id })} />
    </Row>
  );
}

/** A phone's review of the session `id`, or else of `workspace`: the list, or with a `path` that file's diff. */
export function ReviewScreen({ route: { id, workspace, path }, navigation }: ScreenProps): ReactNode {
  const place = { session: id, workspace, navigation };
  return (
    <Fill key={id ?? workspace} backgroundColor="$surface">
      {!path && <TopBar title="Review" navigation={navigation} />}
      <Troubles />
      <Waiting session={id} navigation={navigation} />
      {path ? (
        <DiffView {...place} path={path} alone />
      ) : (
        <>
          <ChangeList {...place} />
          <ShipBar {...place} />
        </>
      )}
    </Fill>
  );
}
