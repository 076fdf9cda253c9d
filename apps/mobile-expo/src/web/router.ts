import { ABOUT_A_SESSION, type Navigation, type Route, SCREENS } from "../navigation.ts";

// Routes live in the query: the bridge serves the page at "/" alone, and the fragment is for offers.

/** Marks a history entry that we pushed, so the entry before it is ours too. */
const PUSHED = "pushed";

const idName = (name: Route["name"]): string => (ABOUT_A_SESSION.includes(name) ? "session" : "request");
const PARTS = ["computer", "item", "page", "card", "workspace", "path", "line", "beside", "tool", "under"] as const;

export function routeOf(search: string): Route {
  const query = new URLSearchParams(search);
  const get = (key: string): string | undefined => query.get(key) || undefined;
  const name = SCREENS.find((screen) => screen === get("screen")) ?? "inbox";
  return { name, id: get(idName(name)), ...Object.fromEntries(PARTS.map((part) => [part, get(part)])) };
}

function addressOf({ name, computer, id, ...rest }: Route): string {
  const query = new URLSearchParams();
  const parts = { screen: name === "inbox" ? undefined : name, computer, [idName(name)]: id, ...rest };
  for (const [key, value] of Object.entries(parts)) if (value) query.set(key, value);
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
