import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function PairRoute(): ReactNode {
  return <RoutedScreen name="pair" />;
}
