// Desktop notifications from the open page. They name the agent, the project and the risk, and never what is asked:
// the system keeps them, and may show them on a locked or shared screen.
import { Channel } from "@compa/proto/push";
import { useEvent } from "@tamagui/core";
import { useEffect } from "react";
import { lookOf } from "../../card/level.tsx";
import { oneLine, projectName } from "../../card/summary.ts";
import type { Navigation, Route } from "../../navigation.ts";
import { pushStore } from "../../push/store.ts";
import type { App } from "../../state/app.ts";
import { useComputers, useHub, useHubState } from "../../state/context.ts";
import type { AppState } from "../../state/store.ts";

interface News {
  title: string;
  body: string;
  route: Route;
  stands(state: AppState): boolean;
}

function whoAndWhere(subject: { agentLabel: string; workspace: string }, did: string): string {
  const project = projectName(subject);
  return oneLine(`${subject.agentLabel || "An agent"} ${did}${project ? ` in ${project}` : ""}`);
}

function newsOf({ view, announced }: AppState, before: AppState): News | undefined {
  const { pending } = view.inbox;
  if (pending !== before.view.inbox.pending && before.view.inbox.loaded) {
    const known = new Set(before.view.inbox.pending.map(({ id }) => id));
    const request = pending.findLast(({ id }) => !known.has(id));
    if (request) {
      const facts = [request.risk && lookOf(request.risk.level).words, `${pending.length} waiting`];
      return {
        title: whoAndWhere(request, "needs you"),
        body: facts.filter(Boolean).join(" · "),
        route: { name: "inbox", id: request.id },
        stands: (state) => state.view.inbox.pending.some(({ id }) => id === request.id),
      };
    }
  }
  const id = announced.find((session) => !before.announced.includes(session));
  const session = id && view.sessions.list.find((listed) => listed.id === id);
  if (!session) return undefined;
  return {
    title: whoAndWhere(session, "has stopped"),
    body: "Open the session to read and reply.",
    route: { name: "sessions", id },
    stands: () => !document.hasFocus(),
  };
}

/** A computer has one notification of each kind, which the newest replaces, in whichever tab. Returns the way to stop. */
function follow(app: App, open: (route: Route) => void): () => void {
  const shown = new Map<Notification, News>();
  return app.store.subscribe((state, before) => {
    for (const [notification, { stands }] of shown) {
      if (stands(state)) continue;
      notification.close();
      shown.delete(notification);
    }
    const pushed = pushStore.getState().standings[app.id]?.subscription?.channel === Channel.WEB_PUSH;
    const news = pushed || document.hasFocus() ? undefined : newsOf(state, before);
    if (!news) return;
    const tag = `desk ${app.id} ${news.route.name}`;
    for (const older of shown.keys()) if (older.tag === tag) shown.delete(older);
    const options = { body: news.body, tag, renotify: true, icon: "icon-192.png" };
    const notification = new Notification(news.title, options);
    shown.set(notification, news);
    notification.onclick = () => {
      window.focus();
      open({ ...news.route, computer: app.id });
      notification.close();
    };
  });
}

/** Android has the class, but lets only a service worker notify. */
const POSSIBLE = isSecureContext && "Notification" in window && !/Android/.test(navigator.userAgent);

/** `turn` asks the browser for leave, so it must be called within a press. */
export function useDesktopNotifications(navigation: Navigation): { on: boolean; turn(): Promise<void> } {
  const hub = useHub();
  const computers = useComputers();
  const wanted = useHubState(({ preferences }) => preferences.desktopNotifications);
  const on = wanted && POSSIBLE && Notification.permission === "granted";
  const open = useEvent(navigation.open);
  useEffect(() => {
    const stops = on ? computers.map((app) => follow(app, open)) : [];
    return () => {
      for (const stop of stops) stop();
    };
  }, [on, computers, open]);
  async function turn(): Promise<void> {
    hub.prefer({ desktopNotifications: false });
    if (on) return;
    if (!POSSIBLE) {
      hub.notify('This page cannot notify. On the computer, use "compa open"; elsewhere, see Settings, Notifications.');
    } else if ((await Notification.requestPermission()) === "granted") hub.prefer({ desktopNotifications: true });
    else hub.notify("Notifications are blocked for this page. Allow them in the browser's site settings.");
  }
  return { on, turn };
}
