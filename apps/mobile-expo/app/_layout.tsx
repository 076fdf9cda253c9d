import { Stack } from "expo-router";
import { type ReactNode, useState } from "react";
import { AppRoot } from "../src/app-root.tsx";
import { nativeHost } from "../src/native/host.ts";
import { App } from "../src/state/app.ts";

export default function Layout(): ReactNode {
  const [app] = useState(() => new App(nativeHost));
  return (
    <AppRoot app={app}>
      <Stack screenOptions={{ headerShown: false }} />
    </AppRoot>
  );
}
