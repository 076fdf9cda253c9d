import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function SessionRoute(): ReactNode {
  return <RoutedScreen name="sessions" />;
}
