import { type ReactNode, useState } from "react";
import { ChangeList } from "../review/change-list.tsx";
import { DiffView } from "../review/diff-view.tsx";
import { useReview } from "../review/review.ts";
import { ShipBar } from "../review/ship-bar.tsx";
import type { Bench } from "./bench.ts";
import { NothingOpen } from "./nothing-open.tsx";

export function ChangesTool({ session, workspace, route, navigation }: Bench): ReactNode {
  const place = { session, workspace, navigation };
  return (
    <>
      <ChangeList {...place} current={route.name === "diff" ? route.path : undefined} />
      <ShipBar {...place} />
    </>
  );
}

/** The route's diff. With none named, the first that there was, which stays as other files change. */
export function OpenDiff({ session, workspace, route, navigation }: Bench): ReactNode {
  const files = useReview({ session, workspace }).changes.value?.files;
  const [first, setFirst] = useState<string>();
  const listed = !files || files.some(({ path }) => path === first) ? first : files[0]?.path;
  if (listed !== first) setFirst(listed);
  const path = route.path ?? listed;
  return path ? <DiffView {...{ session, workspace, path, navigation }} /> : <NothingOpen />;
}
