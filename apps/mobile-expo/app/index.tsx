import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function InboxRoute(): ReactNode {
  return <RoutedScreen name="inbox" />;
}
