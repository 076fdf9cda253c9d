import type { ReactNode } from "react";
import { FileSearch } from "../files/file-search.tsx";
import { FileTree } from "../files/file-tree.tsx";
import { FileView } from "../files/file-view.tsx";
import type { Bench } from "./bench.ts";

export function FilesTool({ workspace = "", route, navigation }: Bench): ReactNode {
  return (
    <FileSearch workspace={workspace} navigation={navigation}>
      <FileTree workspace={workspace} current={route.path} navigation={navigation} />
    </FileSearch>
  );
}

export function OpenFile({ workspace = "", route: { path = "", line } }: Bench): ReactNode {
  return <FileView workspace={workspace} path={path} line={Number(line) || undefined} />;
}
