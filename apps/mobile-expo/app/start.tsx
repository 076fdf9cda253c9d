import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function StartRoute(): ReactNode {
  return <RoutedScreen name="start" />;
}
