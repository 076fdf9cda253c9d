import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function WorktreesRoute(): ReactNode {
  return <RoutedScreen name="worktrees" />;
}
