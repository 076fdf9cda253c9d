import type { ReactNode } from "react";

export const SCREENS = [
  "inbox",
  "computer",
  "move",
  "sessions",
  "search",
  "decisions",
  "settings",
  "notifications",
  "rules",
  "undo",
  "start",
  "review",
  "diff",
  "worktrees",
  "files",
  "file",
  "terminal",
  "pair",
] as const;

/** Where the app is. */
export interface Route {
  name: (typeof SCREENS)[number];
  /** The `id` of the computer that the screen is about. Without it, the first. */
  computer?: string;
  /** The request to open in full; in `sessions` the session to open, and in `search` the one to look in. */
  id?: string;
  /** A search hit to open a session at, and its page. */
  item?: string;
  page?: string;
  /** In a browser: a request that is open over its session. */
  card?: string;
  /** A folder on the computer, a file in it, and a line of that. */
  workspace?: string;
  path?: string;
  line?: string;
  /** In the workbench: the session beside a file, the navigator's tab, and what is under the centre. */
  beside?: string;
  tool?: string;
  under?: string;
}

/** The screens whose `id` is a session. */
export const ABOUT_A_SESSION: readonly Route["name"][] = ["sessions", "search", "undo", "review", "diff"];

export interface Navigation {
  open(route: Route): void;
  /** Like `open`, but Back skips the current route. */
  replace(route: Route): void;
  /** Goes to the inbox when there is nothing to go back to. */
  back(): void;
}

/** With no `id`, these show all the computers. */
const ACROSS: readonly Route["name"][] = ["inbox", "sessions", "search", "decisions", "settings", "start", "pair"];

export function isAboutOneComputer({ name, id }: Route): boolean {
  return id !== undefined || !ACROSS.includes(name);
}

/** A navigation whose routes stay on one computer, unless they name another. */
export function onComputer(navigation: Navigation, computer: string): Navigation {
  const bound = (route: Route): Route => (isAboutOneComputer(route) ? { computer, ...route } : route);
  return {
    open: (route) => navigation.open(bound(route)),
    replace: (route) => navigation.replace(bound(route)),
    back: navigation.back,
  };
}

export interface ScreenProps {
  route: Route;
  navigation: Navigation;
}

export interface WorkbenchProps extends ScreenProps {
  /** The route's screen, for the routes that the workbench does not draw itself. */
  children: ReactNode;
  /** Nothing of the route can be shown, and that screen says why. */
  whole: boolean;
}
