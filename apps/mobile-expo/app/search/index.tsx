import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function SearchRoute(): ReactNode {
  return <RoutedScreen name="search" />;
}
