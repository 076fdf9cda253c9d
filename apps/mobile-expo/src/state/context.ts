import type { Session } from "@compa/proto/session";
import { createContext, use, useCallback, useRef, useSyncExternalStore } from "react";
import { useStore } from "zustand";
import { shallow } from "zustand/shallow";
import type { Host } from "../host.ts";
import type { App } from "./app.ts";
import type { Across, Hub } from "./hub.ts";
import type { HubState } from "./hub-store.ts";
import { isOnline } from "./link.ts";
import type { AppState } from "./store.ts";

export const HubContext = createContext<Hub | undefined>(undefined);

/** The computer that a screen, or one row of a list, is about. */
export const AppContext = createContext<App | undefined>(undefined);

export function useHub(): Hub {
  const hub = use(HubContext);
  if (!hub) throw new Error("A screen must be drawn inside AppRoot.");
  return hub;
}

export function useHost(): Host {
  return useHub().host;
}

export function useHubState<Part>(select: (state: HubState) => Part): Part {
  return useStore(useHub().store, select);
}

export function useAcross<Part>(select: (across: Across) => Part): Part {
  return useStore(useHub().across, select);
}

export function useComputers(): readonly App[] {
  return useAcross(({ computers }) => computers);
}

/** One part of every computer's state, in the order of `useComputers`. The array changes only when a part does. */
export function useEach<Part>(select: (state: AppState) => Part): readonly Part[] {
  const computers = useComputers();
  const last = useRef<Part[]>([]);
  const subscribe = useCallback(
    (onChange: () => void) => {
      const stops = computers.map((app) => app.store.subscribe(onChange));
      return () => {
        for (const stop of stops) stop();
      };
    },
    [computers],
  );
  return useSyncExternalStore(subscribe, () => {
    const parts = computers.map((app) => select(app.store.getState()));
    if (!shallow(parts, last.current)) last.current = parts;
    return last.current;
  });
}

export function useApp(): App {
  const app = use(AppContext);
  if (!app) throw new Error("This must be drawn inside a computer's AppContext.");
  return app;
}

export function useOnline(): boolean {
  return useAppState(isOnline);
}

export function useSession(id: string | undefined): Session | undefined {
  return useAppState(({ view }) => view.sessions.list.find((session) => session.id === id));
}

export function useAppState<Part>(select: (state: AppState) => Part): Part {
  return useStore(useApp().store, select);
}

/** This computer's name where there are several, and nothing where it is the only one. */
export function useComputerName(): string {
  const hub = useHub();
  const app = useApp();
  return useAcross(({ computers }) => (computers.length > 1 ? hub.nameOf(app) : ""));
}
