import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function ComputerRoute(): ReactNode {
  return <RoutedScreen name="computer" />;
}
