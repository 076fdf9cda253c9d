import { type Href, router, useLocalSearchParams } from "expo-router";
import type { ReactNode } from "react";
import type { Navigation, Route } from "../navigation.ts";
import { Screen } from "../screens/screen.tsx";

function hrefOf({ name, id, item, page }: Route): Href {
  if (!id) return name === "inbox" ? "/" : `/${name}`;
  return { pathname: `/${name === "inbox" ? "card" : name}/[id]`, params: { id, ...(item && { item, page }) } };
}

const navigation: Navigation = {
  open: (route) => router.navigate(hrefOf(route)),
  // Goes back if the route is already in the stack, so the inbox is never there twice.
  replace: (route) => router.dismissTo(hrefOf(route)),
  back: () => (router.canGoBack() ? router.back() : router.replace("/")),
};

/** A shared screen as a route of Expo Router. */
export function RoutedScreen({ name }: Pick<Route, "name">): ReactNode {
  const { id, item, page } = useLocalSearchParams<{ id?: string; item?: string; page?: string }>();
  return <Screen route={{ name, id, item, page }} navigation={navigation} />;
}
