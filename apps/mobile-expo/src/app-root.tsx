import { TamaguiProvider } from "@tamagui/core";
import { type ReactNode, useEffect, useState } from "react";
import { useStore } from "zustand";
import { createDesign } from "../tamagui.config.ts";
import type { App } from "./state/app.ts";
import { AppContext } from "./state/context.ts";
import { NoticeToast } from "./ui/notice-toast.tsx";

/** Starts the app and gives the screens inside it their state and theme. */
export function AppRoot({ app, children }: { app: App; children: ReactNode }): ReactNode {
  const { host } = app;
  const [design] = useState(() => createDesign(host.fonts));
  const system = host.useSystemScheme();
  const chosen = useStore(app.store, (state) => state.preferences.theme);
  const scheme = chosen === "system" ? system : chosen;
  useEffect(() => app.start(), [app]);
  return (
    <AppContext value={app}>
      <TamaguiProvider config={design} defaultTheme={scheme}>
        <host.Frame scheme={scheme}>
          {children}
          <NoticeToast />
        </host.Frame>
      </TamaguiProvider>
    </AppContext>
  );
}
