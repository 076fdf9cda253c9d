/** Where the app is. An `id` opens that request in full. */
export type Route = { name: "inbox" | "decisions"; id?: string } | { name: "settings" | "pair" };

export interface Navigation {
  open(route: Route): void;
  /** Like `open`, but Back skips the current route. */
  replace(route: Route): void;
  /** Goes to the inbox when there is nothing to go back to. */
  back(): void;
}
