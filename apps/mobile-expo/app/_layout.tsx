import { Stack } from "expo-router";
import { type ReactNode, useState } from "react";
import { AppRoot } from "../src/app-root.tsx";
import { nativeHost } from "../src/native/host.ts";
import { PushRoot } from "../src/push/native-root.tsx";
import { Hub } from "../src/state/hub.ts";

export default function Layout(): ReactNode {
  const [hub] = useState(() => new Hub(nativeHost));
  return (
    <AppRoot hub={hub}>
      <PushRoot>
        <Stack screenOptions={{ headerShown: false }} />
      </PushRoot>
    </AppRoot>
  );
}
