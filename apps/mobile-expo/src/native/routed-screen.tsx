import { type Href, router, useLocalSearchParams } from "expo-router";
import type { ReactNode } from "react";
import type { Navigation, Route, WorkbenchProps } from "../navigation.ts";
import { Screen } from "../screens/screen.tsx";
import { lazyScreen } from "../ui/lazy-screen.tsx";

const Workbench = lazyScreen<WorkbenchProps>(async () => (await import("../workbench/workbench.tsx")).Workbench);

function hrefOf({ name, id, ...rest }: Route): Href {
  const params = Object.fromEntries(Object.entries(rest).filter(([, value]) => value));
  if (!id) return { pathname: name === "inbox" ? "/" : `/${name}`, params };
  return { pathname: `/${name === "inbox" ? "card" : name}/[id]`, params: { id, ...params } };
}

export const navigation: Navigation = {
  open: (route) => router.navigate(hrefOf(route)),
  // Goes back if the route is already in the stack, so the inbox is never there twice.
  replace: (route) => router.dismissTo(hrefOf(route)),
  back: () => (router.canGoBack() ? router.back() : router.replace("/")),
};

/** A shared screen as a route of Expo Router. */
export function RoutedScreen({ name }: Pick<Route, "name">): ReactNode {
  const route = { ...useLocalSearchParams<Partial<Record<keyof Route, string>>>(), name };
  return <Screen route={route} navigation={navigation} Workbench={Workbench} />;
}
