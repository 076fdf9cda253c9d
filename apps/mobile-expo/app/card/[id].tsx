import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function CardRoute(): ReactNode {
  return <RoutedScreen name="inbox" />;
}
