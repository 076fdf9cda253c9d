// How one route says what every pane shows, so that the workbench remembers nothing itself.
import { ABOUT_A_SESSION, type Route } from "../navigation.ts";

const IN_A_WORKSPACE: readonly Route["name"][] = ["review", "diff", "files", "file", "terminal"];

/** The session in the right pane. */
export function sessionOf({ name, id, beside }: Route): string | undefined {
  return (ABOUT_A_SESSION.includes(name) ? id : undefined) ?? beside;
}

/** Any other route is a page, which takes all the room beside the navigator. */
export function hasPanes(route: Route): boolean {
  return IN_A_WORKSPACE.includes(route.name) || sessionOf(route) !== undefined;
}

export function toolOf({ name, tool }: Route): "changes" | "files" {
  return (tool ?? name).startsWith("file") ? "files" : "changes";
}

export function hasTerminal({ name, under }: Route): boolean {
  return name === "terminal" || under === "terminal";
}

export function withTerminal(route: Route, open: boolean): Route {
  const name = route.name === "terminal" ? "files" : route.name;
  return { ...route, name, under: open ? "terminal" : undefined };
}

/** Where a pane's wish to go `to` a screen leads, with the other panes left as they are. */
export function arrive(from: Route, to: Route): Route {
  if (!hasPanes(from) || !hasPanes(to) || from.computer !== to.computer) return to;
  if (to.name === "terminal") return withTerminal(from, true);
  const [session, named] = [sessionOf(from), sessionOf(to)];
  const kept = { tool: from.tool, under: hasTerminal(from) ? "terminal" : undefined };
  if (named && named !== session) return { ...kept, ...to };
  if (to.name === "sessions" && !to.item) return { ...from, card: to.card };
  const tool = to.name === "files" ? "files" : to.name === "review" ? "changes" : from.tool;
  return { ...kept, tool, card: from.card, beside: named ? undefined : session, ...to };
}
