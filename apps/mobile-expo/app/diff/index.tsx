import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function DiffRoute(): ReactNode {
  return <RoutedScreen name="diff" />;
}
