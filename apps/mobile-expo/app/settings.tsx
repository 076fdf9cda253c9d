import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function SettingsRoute(): ReactNode {
  return <RoutedScreen name="settings" />;
}
