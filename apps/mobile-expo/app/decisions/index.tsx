import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function DecisionsRoute(): ReactNode {
  return <RoutedScreen name="decisions" />;
}
