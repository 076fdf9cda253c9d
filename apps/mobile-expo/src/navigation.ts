export const SCREENS = ["inbox", "sessions", "search", "decisions", "settings", "pair"] as const;

/** Where the app is. */
export interface Route {
  name: (typeof SCREENS)[number];
  /** The request to open in full; in `sessions` the session to open, and in `search` the one to look in. */
  id?: string;
  /** A search hit to open a session at, and its page. */
  item?: string;
  page?: string;
}

export interface Navigation {
  open(route: Route): void;
  /** Like `open`, but Back skips the current route. */
  replace(route: Route): void;
  /** Goes to the inbox when there is nothing to go back to. */
  back(): void;
}

export interface ScreenProps {
  route: Route;
  navigation: Navigation;
}
