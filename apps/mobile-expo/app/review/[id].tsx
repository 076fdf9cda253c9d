import type { ReactNode } from "react";
import { RoutedScreen } from "../../src/native/routed-screen.tsx";

export default function ReviewRoute(): ReactNode {
  return <RoutedScreen name="review" />;
}
