import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function RulesRoute(): ReactNode {
  return <RoutedScreen name="rules" />;
}
