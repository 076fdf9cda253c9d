import { TamaguiProvider } from "@tamagui/core";
import { type ReactNode, useEffect, useState } from "react";
import { useStore } from "zustand";
import { createDesign } from "../tamagui.config.ts";
import { LockScreen } from "./screens/lock.tsx";
import { HubContext } from "./state/context.ts";
import type { Hub } from "./state/hub.ts";
import { Fill } from "./ui/layout.tsx";
import { NoticeToast } from "./ui/notice-toast.tsx";

/** Starts the app and gives the screens inside it their state and theme. */
export function AppRoot({ hub, children }: { hub: Hub; children: ReactNode }): ReactNode {
  const { host } = hub;
  const [design] = useState(() => createDesign(host.fonts));
  const system = host.useSystemScheme();
  const chosen = useStore(hub.store, (state) => state.preferences.theme);
  const scheme = chosen === "system" ? system : chosen;
  const locked = useStore(hub.store, (state) => state.lock === "locked");
  useEffect(() => hub.start(), [hub]);
  return (
    <HubContext value={hub}>
      <TamaguiProvider config={design} defaultTheme={scheme}>
        <host.Frame scheme={scheme}>
          {/* Kept, so that drafts and the place in the app outlast a lock. */}
          <Fill display={locked ? "none" : "flex"}>{children}</Fill>
          {locked && <LockScreen />}
          <NoticeToast />
        </host.Frame>
      </TamaguiProvider>
    </HubContext>
  );
}
