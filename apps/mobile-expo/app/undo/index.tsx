import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function UndoRoute(): ReactNode {
  return <RoutedScreen name="undo" />;
}
