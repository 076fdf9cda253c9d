import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function SessionSearchRoute(): ReactNode {
  return <RoutedScreen name="search" />;
}
