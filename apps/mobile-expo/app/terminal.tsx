import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function TerminalRoute(): ReactNode {
  return <RoutedScreen name="terminal" />;
}
