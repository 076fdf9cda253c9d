import type { ReactNode } from "react";
import { RoutedScreen } from "../src/native/routed-screen.tsx";

export default function FilesRoute(): ReactNode {
  return <RoutedScreen name="files" />;
}
