import type { Session } from "@compa/proto/session";
import { createContext, use } from "react";
import { useStore } from "zustand";
import type { App } from "./app.ts";
import type { AppState } from "./store.ts";

export const AppContext = createContext<App | undefined>(undefined);

export function useApp(): App {
  const app = use(AppContext);
  if (!app) throw new Error("A screen must be drawn inside AppRoot.");
  return app;
}

export function useSession(id: string | undefined): Session | undefined {
  return useAppState(({ view }) => view.sessions.list.find((session) => session.id === id));
}

export function useAppState<Part>(select: (state: AppState) => Part): Part {
  return useStore(useApp().store, select);
}
