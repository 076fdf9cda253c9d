import type { ReactNode } from "react";
import type { ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { Fill } from "../ui/layout.tsx";
import { ChangeList } from "./change-list.tsx";
import { DiffView } from "./diff-view.tsx";
import { ShipBar } from "./ship-bar.tsx";

/** A phone's review of the session `id`, or else of `workspace`: the list, or with a `path` that file's diff. */
export function ReviewScreen({ route: { id, workspace, path }, navigation }: ScreenProps): ReactNode {
  const place = { session: id, workspace, navigation };
  return (
    <Fill key={id ?? workspace} backgroundColor="$surface">
      {!path && <TopBar title="Review" navigation={navigation} />}
      <Troubles />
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
