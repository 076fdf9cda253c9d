import type { Navigation, Route } from "../navigation.ts";

// Routes live in the query: the bridge serves the page at "/" alone, and the fragment is for offers.

/** Marks a history entry that we pushed, so the entry before it is ours too. */
const PUSHED = "pushed";

export function routeOf(search: string): Route {
  const query = new URLSearchParams(search);
  const name = query.get("screen");
  if (name === "settings" || name === "pair") return { name };
  return { name: name === "decisions" ? name : "inbox", id: query.get("request") || undefined };
}

function addressOf(route: Route): string {
  const query = new URLSearchParams();
  if (route.name !== "inbox") query.set("screen", route.name);
  if ("id" in route && route.id) query.set("request", route.id);
  return `${location.pathname}?${query}`.replace(/\?$/, "");
}

export function watchAddress(onChange: () => void): () => void {
  addEventListener("popstate", onChange);
  return () => removeEventListener("popstate", onChange);
}

function replace(route: Route): void {
  history.replaceState(history.state, "", addressOf(route));
  dispatchEvent(new Event("popstate"));
}

export const navigation: Navigation = {
  open(route) {
    if (addressOf(route) === location.pathname + location.search) return;
    history.pushState(PUSHED, "", addressOf(route));
    dispatchEvent(new Event("popstate"));
  },
  replace,
  back() {
    if (history.state === PUSHED) history.back();
    else replace({ name: "inbox" });
  },
};

/** Returns the address if it carries an offer, whose secret it takes out of the address bar and the history entry. */
export function takeFragment(): string | undefined {
  const { hash, href } = location;
  if (!hash) return undefined;
  replace({ name: "inbox" });
  return href;
}
