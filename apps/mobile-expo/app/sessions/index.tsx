import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function SessionsRoute(): ReactNode {
  return <RoutedScreen name="sessions" />;
}
