import { router, useLocalSearchParams } from "expo-router";
import type { ReactNode } from "react";
import type { Navigation, Route } from "../navigation.ts";
import { Screen } from "../screens/screen.tsx";

function hrefOf(route: Route): string {
  if (!("id" in route && route.id)) return route.name === "inbox" ? "/" : `/${route.name}`;
  return `/${route.name === "inbox" ? "card" : route.name}/${encodeURIComponent(route.id)}`;
}

const navigation: Navigation = {
  open: (route) => router.navigate(hrefOf(route)),
  // Goes back if the route is already in the stack, so the inbox is never there twice.
  replace: (route) => router.dismissTo(hrefOf(route)),
  back: () => (router.canGoBack() ? router.back() : router.replace("/")),
};

/** A shared screen as a route of Expo Router. */
export function RoutedScreen({ name }: Pick<Route, "name">): ReactNode {
  const { id } = useLocalSearchParams<{ id?: string }>();
  return <Screen route={name === "inbox" || name === "decisions" ? { name, id } : { name }} navigation={navigation} />;
}
