import type { ReactNode } from "react";
import { projectName } from "../card/summary.ts";
import type { ScreenProps } from "../navigation.ts";
import { TopBar, Troubles } from "../screens/chrome.tsx";
import { Fill } from "../ui/layout.tsx";
import { FileSearch } from "./file-search.tsx";
import { FileTree } from "./file-tree.tsx";
import { FileView } from "./file-view.tsx";

/** The route's `workspace` as a tree, under a search box; or, with a `path`, that file at its `line`. */
export function FilesScreen({ route: { workspace = "", path, line }, navigation }: ScreenProps): ReactNode {
  return (
    <Fill backgroundColor="$surface">
      <TopBar title={projectName({ workspace }) || "Files"} navigation={navigation} />
      <Troubles />
      {path ? (
        <FileView workspace={workspace} path={path} line={Number(line) || undefined} />
      ) : (
        <FileSearch workspace={workspace} navigation={navigation}>
          <FileTree workspace={workspace} navigation={navigation} />
        </FileSearch>
      )}
    </Fill>
  );
}
