import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function NotificationsRoute(): ReactNode {
  return <RoutedScreen name="notifications" />;
}
