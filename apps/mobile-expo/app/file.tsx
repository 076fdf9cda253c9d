import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function FileRoute(): ReactNode {
  return <RoutedScreen name="file" />;
}
